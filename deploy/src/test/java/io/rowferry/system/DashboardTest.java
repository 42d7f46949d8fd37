package io.rowferry.system;

import static io.rowferry.system.Fleet.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

class DashboardTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";

  private final Fleet fleet = Fleet.shared();

  @Test
  void submitAndTheRunsPageGroupWarningsBySeverity(@TempDir Path folder) throws Exception {
    fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(2);
    orders.source.execute(
        "CREATE TABLE other(id int PRIMARY KEY)", "COMMENT ON TABLE other IS 'not copied'");
    orders.sink.execute("CREATE TABLE orders(id bigint PRIMARY KEY CHECK (id = 1), note text)");
    ObjectNode job = JobRequests.between(orders.source, orders.sink).put("maxRejects", 1);
    job.withObjectProperty("source").put("tables", "*");
    job.withObjectProperty("sink").put("addColumns", true);

    Process submit =
        JobRequests.command(
                folder,
                job,
                "submit",
                "--api",
                fleet.api.base,
                "--api-password",
                Fleet.ADMIN_PASSWORD)
            .redirectErrorStream(true)
            .start();
    String printed = new String(submit.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(submit.waitFor()).as(printed).isZero();
    assertThat(printed)
        .containsSubsequence(
            "about data",
            "1 row(s)",
            "parts of the schema",
            "public.other",
            "Notes on",
            "Column amount");
    try (Browser browser = new Browser(printed.replaceFirst("(?s).*Started \\S+ (\\S+).*", "$1"))) {
      browser.use("Username", "admin");
      browser.use("Password", Fleet.ADMIN_PASSWORD, Keys.ENTER);
      browser.awaitText("Notes on speed and operation");
      browser.screenshot("run-warnings");

      assertThat(browser.all(".note strong"))
          .map(WebElement::getText)
          .containsExactly(
              "Data that may differ or was left out",
              "Parts of the schema that were not copied",
              "Notes on speed and operation");
      assertThat(browser.all(".note.bad li"))
          .map(WebElement::getText)
          .singleElement()
          .asString()
          .startsWith("1 row(s)");
      assertThat(browser.complaints()).isEmpty();
    }
  }

  @Test
  void byKeyboardAnAdministratorMakesAJobWatchesItCancelsItAndSeesMarkupAsText() throws Exception {
    fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(40_000);
    orders.source.execute("ALTER TABLE orders RENAME TO \"" + MARKUP + "\"");
    fleet.api.connect("warehouse", orders.sink);
    try (Browser browser = new Browser(fleet.api.base)) {
      browser.use("Username", "admin");
      browser.screenshot("sign-in");
      browser.use("Password", Fleet.ADMIN_PASSWORD, Keys.ENTER);

      browser.press("Connections");
      browser.press("New connection");
      browser.use(
          "Name",
          "shop",
          Keys.TAB,
          orders.source.url(),
          Keys.TAB,
          orders.source.user(),
          Keys.TAB,
          orders.source.password(),
          Keys.ENTER);
      browser.press("Test shop");
      browser.awaitText("A worker has reached shop.");
      browser.screenshot("connections");

      browser.press("Jobs");
      browser.press("New job");
      browser.use("Source", "shop");
      browser.awaitText(MARKUP);
      browser.use(MARKUP, Keys.SPACE);
      browser.use("Sink", "warehouse");
      browser.press("Further settings");
      browser.use(
          "Job document",
          "{\"chunkRows\": 500, \"jobs\": 3, \"bandwidthThrottling\": 300, \"fetchSize\": 100}");
      browser.use("Cron expression", "30 4 29 2 *");
      browser.awaitText("-02-29 04:30:00");
      browser.use("Name", "leap-day", Keys.ENTER);
      browser.awaitText("CREATE TABLE", "3 at a time");
      browser.screenshot("job-form");
      browser.press("Save job");
      browser.awaitText("History", "Next firings");

      browser.press("Run now");
      patiently()
          .until(
              () ->
                  browser.all(".chunks .done").size() >= 6
                      && !browser.all(".chunks .running").isEmpty()
                      && !browser.all(".plot").isEmpty());
      browser.awaitText(MARKUP, "Copying", "Time left");
      browser.screenshot("run");
      assertThat(browser.all("main img")).isEmpty();
      assertThat(browser.all("main a[target]").get(0).getDomAttribute("href"))
          .startsWith(fleet.temporal.webUi() + "/namespaces/default/workflows/leap-day-");
      browser.press("Cancel");
      browser.press("Cancel run");
      browser.awaitText("Canceled", "Retry");
      orders.assertNothingLeft();

      orders.source.execute("DROP TABLE \"" + MARKUP + "\"");
      browser.press("Retry");
      browser.awaitText("Failed");
      assertThat(browser.all(".note.bad").get(0).getText()).contains(MARKUP);
      browser.screenshot("run-failed");

      for (List<String> page :
          List.of(
              List.of("leap-day", "Canceled"),
              List.of("Runs", MARKUP),
              List.of("Jobs", MARKUP),
              List.of("Workers", "Last poll"),
              List.of("Users", "Administrator"),
              List.of("Audit", "run.cancel"),
              List.of("admin", "New password"))) {
        browser.press(page.get(0));
        browser.awaitText(page.get(1));
        browser.screenshot(page.get(0).toLowerCase(Locale.ROOT));
        assertThat(browser.all("main img")).isEmpty();
      }
      browser.press("Sign out");
      browser.awaitText("Sign in");
      assertThat(browser.complaints()).isEmpty();
    } finally {
      fleet.api.delete("/api/jobs/leap-day");
    }
  }
}
