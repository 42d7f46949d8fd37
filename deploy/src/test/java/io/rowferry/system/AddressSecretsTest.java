package io.rowferry.system;

import static io.rowferry.system.ApiClient.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.deploy.Product;
import io.rowferry.servers.Ports;
import io.rowferry.servers.TestServers;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests that a password is hidden wherever it appears in an address. */
class AddressSecretsTest {
  private static final String SECRET = "xyzzy";
  private static final String NO_URL = "host=h user=u password=" + SECRET;

  private final Fleet fleet = Fleet.shared();
  private final ApiClient api = fleet.api;

  @Test
  void noTitleCauseLogOrHistoryShowsOne() throws Exception {
    fleet.oneWorker();
    int port = TestServers.mysql().port();
    OrdersFixture orders = OrdersFixture.keyed(1);
    for (String url :
        List.of(
            "jdbc:mysql://(host=%s, port=%d, user=u, password=%s)/db"
                .formatted(Ports.HOST, port, SECRET),
            "jdbc:mysql://app:p@%s:%d/%s@h/db".formatted(Ports.HOST, port, SECRET),
            "jdbc:mysql://%s:%d/db?password=ab&sslMode=%s".formatted(Ports.HOST, port, SECRET),
            orders.source.url() + "?user=u&password=ab&" + SECRET)) {
      ObjectNode job = orders.job(10);
      job.set("source", json("connect", url, "table", "orders", "maxConnections", 4));

      String id = api.submit(job);
      JsonNode status = api.awaitEnd(id, "FAILED");

      assertThat(status.path("cause").asText()).contains("Cannot connect to the source");
      assertThat(status + fleet.temporal("workflow", "show", "--workflow-id", id, "--detailed"))
          .doesNotContain(SECRET);
    }
    assertThat(fleet.temporal("workflow", "list") + fleet.logs()).doesNotContain(SECRET);
  }

  @Test
  void textThatIsNoUrlIsRefusedWithoutBeingQuoted() throws Exception {
    JsonNode side = json("connect", NO_URL, "table", "t");
    for (ApiClient.Reply reply :
        List.of(
            api.post("/api/connections", json("name", "no-url", "connect", NO_URL)),
            api.post("/api/replications", json("source", side, "sink", side)))) {
      assertThat(reply.expectProblem(400, "must be a store's URL").toString())
          .doesNotContain(SECRET);
    }
    String sink = "jdbc:sqlite:" + fleet.folder.resolve("unused.db");
    Product.Outcome outcome =
        Product.run(
            Product.command(
                fleet.folder,
                "-v",
                "--source-connect",
                NO_URL,
                "--source-table",
                "t",
                "--sink-connect",
                sink));
    assertThat(outcome.out() + outcome.err())
        .contains("not one of a known store")
        .doesNotContain(SECRET);
  }

  @Test
  void aReplyCanBeEditedAndSentBackButKeepsItsSecretsOnlyForItsOwnUrl() throws Exception {
    fleet.oneWorker();
    OrdersFixture orders = OrdersFixture.keyed(1);
    String url = orders.source.url() + "?password=" + orders.source.password();
    String route = "/api/connections/edited";
    ObjectNode read =
        (ObjectNode)
            api.post(
                    "/api/connections",
                    json(
                        "name",
                        "edited",
                        "connect",
                        url,
                        "user",
                        orders.source.user(),
                        "parameters",
                        json("sslmode", "disable", "ApplicationName", SECRET)))
                .expect(201);
    assertThat(read.path("connect").asText()).isEqualTo(orders.source.url() + "?***");
    assertThat(read.path("parameters"))
        .isEqualTo(json("sslmode", "disable", "ApplicationName", "***"));

    api.put(route, read.put("maxConnections", 9)).expect(200);
    api.put(route, read.deepCopy().put("connect", url)).expect(200);
    for (String other : List.of(orders.sink.url() + "?***", orders.source.url() + "?***&a=b")) {
      api.put(route, read.deepCopy().put("connect", other)).expectProblem(400, "secret itself");
    }
    assertThat(api.post(route + "/test", "").expect(200).path("ok").asBoolean()).isTrue();
  }
}
