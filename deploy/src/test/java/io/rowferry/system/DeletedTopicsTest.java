package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.servers.Database;
import io.rowferry.servers.ServerProcess;
import io.rowferry.servers.TestServers;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A stream without a replica keeps its position only in Kafka. */
@Tag("long")
class DeletedTopicsTest {
  private final Fleet fleet = Fleet.shared();

  @Test
  void aStreamThatWasStoppedBeforeItHadStoredItsStateStarts() throws Exception {
    Database source = TestServers.mysql().createDatabase();
    source.execute("CREATE TABLE t(id int PRIMARY KEY)");
    StreamRequests stream = new StreamRequests(fleet.api, "never-began");
    ObjectNode document = stream.document(source, source, "t").without("replica");
    ServerProcess app = fleet.addCdcApp(StreamRequests.broker());
    try {
      fleet.api.post("/api/cdc/streams", document).expect(201);
      app.kill();
      stream.post("stop", "");

      app = fleet.addCdcApp(StreamRequests.broker());
      stream.post("start", "");
      stream.await("RUNNING");
      assertThat(fleet.api.delete(stream.route()).status()).isEqualTo(204);
    } finally {
      app.kill();
    }
  }

  @Test
  void aStreamWhoseTopicsWereDeletedFailsUntilItIsReloaded() throws Exception {
    Database source = TestServers.mysql().createDatabase();
    source.execute("CREATE TABLE t(id int PRIMARY KEY)");
    StreamRequests stream = new StreamRequests(fleet.api, "topics-only");
    ObjectNode document = stream.document(source, source, "t").without("replica");
    ServerProcess app = fleet.addCdcApp(StreamRequests.broker());
    try (Admin kafka =
        Admin.create(Map.of("bootstrap.servers", StreamRequests.broker().address()))) {
      fleet.api.post("/api/cdc/streams", document).expect(201);
      stream.await("RUNNING");
      stream.post("stop", "");
      stream.post("start", "");
      stream.await("RUNNING");
      stream.post("stop", "");

      kafka
          .deleteTopics(
              List.of("topics-only.state", "topics-only.ordered", "topics-only.ordered.DLT"))
          .all()
          .get();
      stream.post("start", "");
      assertThat(stream.await("FAILED").path("cause").asText())
          .contains("lost its place", "topics-only.state");

      stream.post("reload", "");
      stream.await("RUNNING");
      assertThat(fleet.api.delete(stream.route()).status()).isEqualTo(204);
    } finally {
      app.kill();
    }
  }
}
