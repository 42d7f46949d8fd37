package io.rowferry.system;

import static io.rowferry.system.Fleet.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.NotInstalledException;
import io.rowferry.servers.Ports;
import io.rowferry.servers.Programs;
import io.rowferry.servers.TestServers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/**
 * Chromium, operated only by keyboard. A control is found by its accessible name and reached with
 * Tab.
 */
final class Browser implements AutoCloseable {
  private static final int MOST_TABS = 150;

  private final ChromeDriver driver;

  Browser(String url) {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(program("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Ports.HOST,
                "--window-size=1280,1000");
    if (System.getProperty("user.name").equals("root")) {
      // Chromium does not start as root without it.
      options.addArguments("--no-sandbox");
    }
    LoggingPreferences logs = new LoggingPreferences();
    logs.enable(LogType.BROWSER, Level.WARNING);
    options.setCapability(ChromeOptions.LOGGING_PREFS, logs);
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(program("chromedriver"))
                .build(),
            options);
    driver.get(url);
  }

  /** Tabs to the control, once it is there, and presses the keys. */
  void use(String name, CharSequence... keys) {
    List<String> passed = new ArrayList<>();
    patiently()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(1))
        .ignoreException(StaleElementReferenceException.class)
        .untilAsserted(
            () -> {
              passed.clear();
              for (int tab = 0; tab < MOST_TABS && !passed.contains(name); tab++) {
                if (tab > 0) {
                  new Actions(driver).sendKeys(Keys.TAB).perform();
                }
                passed.add(driver.switchTo().activeElement().getAccessibleName());
              }
              assertThat(passed).contains(name);
            });
    new Actions(driver).sendKeys(keys).perform();
  }

  void press(String name) {
    use(name, Keys.ENTER);
  }

  void awaitText(String... texts) {
    patiently()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> assertThat(driver.findElement(By.tagName("body")).getText()).contains(texts));
  }

  List<WebElement> all(String selector) {
    return driver.findElements(By.cssSelector(selector));
  }

  /** Errors of scripts, refusals by the content policy and failed requests, since the last call. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /** Saves a screenshot in target/screenshots. */
  void screenshot(String name) throws IOException {
    Files.write(
        Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"),
        driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static File program(String name) {
    return TestServers.orSkip(
            () ->
                Programs.onPath(name)
                    .orElseThrow(
                        () ->
                            new NotInstalledException(
                                name
                                    + " is not on the PATH. Install Debian's chromium and chromium-driver.")))
        .toFile();
  }
}
