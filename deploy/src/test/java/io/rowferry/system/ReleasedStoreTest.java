package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.deploy.Product;
import io.rowferry.servers.Database;
import io.rowferry.servers.Ports;
import io.rowferry.servers.ServerProcess;
import io.rowferry.servers.TemporalServer;
import io.rowferry.servers.TestServers;
import io.rowferry.workflows.job.JsonDocuments;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Starts the API on a metadata store from the release. Its answers must include everything that the
 * release returned.
 */
class ReleasedStoreTest {
  private static final Path STORED = Path.of("src/test/resources/released/0.1");

  @TempDir Path folder;

  @Test
  void itOpensWhole() throws Exception {
    new Database("", "jdbc:sqlite:" + folder.resolve("metadata.sqlite"), "", "")
        .execute(Files.readString(STORED.resolve("store.sql")).strip().split(";\n", -1));
    int port = Ports.free();
    ProcessBuilder command = Product.command(folder, "api");
    try (TemporalServer temporal = TestServers.orSkip(TemporalServer::start)) {
      command
          .environment()
          .putAll(
              Map.of(
                  "SERVER_PORT",
                  "" + port,
                  "TEMPORAL_ADDRESS",
                  temporal.address(),
                  "ROWFERRY_SECRET_KEY",
                  "k".repeat(32)));
      ServerProcess process =
          new ServerProcess("api", command, folder.resolve("api.log"), "KILL", folder);
      try {
        process.awaitReady(() -> Ports.answers(port));
        ApiClient api = new ApiClient(port);

        JsonDocuments.tree(Files.readString(STORED.resolve("answers.json")))
            .forEachEntry(
                (route, answer) ->
                    assertHolds(api.get(route).expect(200), answer, route, value -> false));
      } finally {
        process.kill();
      }
    }
  }

  /** A list may have new items at its start. For example, signing in adds an audit entry. */
  static void assertHolds(JsonNode now, JsonNode then, String path, Predicate<JsonNode> mayDiffer) {
    if (then.isObject()) {
      then.forEachEntry(
          (name, value) -> assertHolds(now.path(name), value, path + "/" + name, mayDiffer));
    } else if (then.isArray()) {
      IntStream.range(0, then.size())
          .forEach(
              item ->
                  assertHolds(
                      now.path(now.size() - then.size() + item),
                      then.get(item),
                      path + "/" + item,
                      mayDiffer));
    } else if (mayDiffer.test(then)) {
      assertThat(now.asText()).as(path).isNotEmpty();
    } else {
      assertThat(now).as(path).isEqualTo(then);
    }
  }
}
