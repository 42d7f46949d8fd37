package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import io.rowferry.deploy.Product;
import io.rowferry.servers.Database;
import io.rowferry.servers.Jars;
import io.rowferry.servers.KafkaServer;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** The routes of one stream. */
record StreamRequests(ApiClient api, String name) {
  /** One broker for the system tests' streams, which a test may crash. */
  private static final Supplier<KafkaServer> BROKER =
      Suppliers.memoize(() -> KafkaServer.start(Jars.ofProduct(Product.HOME.toAbsolutePath())));

  static KafkaServer broker() {
    return BROKER.get();
  }

  static ObjectNode endpoint(Database database) {
    return database.user().isEmpty()
        ? ApiClient.json("connect", database.url())
        : ApiClient.json(
            "connect", database.url(), "user", database.user(), "password", database.password());
  }

  ObjectNode document(Database source, Database replica, String... tables) {
    ObjectNode from = endpoint(source);
    Stream.of(tables).forEach(from.putArray("tables")::add);
    return ApiClient.json(
        "name", name, "source", from, "replica", endpoint(replica), "heartbeatSeconds", 1);
  }

  String route() {
    return "/api/cdc/streams/" + name;
  }

  JsonNode view() {
    return api.get(route()).expect(200);
  }

  JsonNode post(String action, Object body) {
    return api.post(route() + "/" + action, body).expect(200);
  }

  JsonNode await(String status) {
    return await(view -> view.path("status").asText().equals(status));
  }

  /** Fails at once if the stream fails, unless the test is waiting for that failure. */
  JsonNode await(Predicate<JsonNode> wanted) {
    AtomicReference<JsonNode> last = new AtomicReference<>();
    try {
      Fleet.patiently()
          .until(
              () ->
                  wanted.test(last.updateAndGet(old -> view()))
                      || last.get().path("status").asText().equals("FAILED"));
    } catch (ConditionTimeoutException late) {
      throw new AssertionError(last.get().toString(), late);
    }
    assertThat(wanted.test(last.get())).as(last.get().toString()).isTrue();
    return last.get();
  }

  void assertSafeToSwitch() {
    JsonNode report = post("cutover", "");
    assertThat(report.path("safe").asBoolean()).as(report.toString()).isTrue();
  }
}
