package io.rowferry.connectors.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import io.rowferry.servers.MongoServer;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.Copy;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(180)
@Tag("long")
class MongoRefusalTest {
  private final MongoDb source = MongoDb.create();
  private final MongoDb sink = MongoDb.create();

  @Test
  void badInputIsRefusedBeforeTheSinkIsTouched() {
    source.insert("c", "{_id: 1}").run("{create: 'v', viewOn: 'c', pipeline: []}");
    sink.insert("c", "{_id: 'old'}")
        .run("{create: 'capped', capped: true, size: 4096}")
        .run("{create: 'series', timeseries: {timeField: 'at'}}");
    String server = "mongodb://" + source.server().address();

    assertThat(copy().with("source.connect", server).failure()).contains("must name a database");
    assertThat(
            copy()
                .with(
                    "source.connect", "mongodb://app:se/cret@" + source.server().address() + "/db")
                .failure())
        .containsIgnoringCase("percent-encode")
        .doesNotContain("cret");
    assertThat(copy().with("sink.user", "app").with("sink.password", "p@ss word").failure())
        .contains("Authentication failed")
        .doesNotContain("p@ss", "p%40ss");
    assertThat(copy().with("sink.parameters", Map.of("w", "0")).failure()).contains("w=0");
    assertThat(copy().with("source.parameters", Map.of("sample", "0")).failure())
        .contains("parameter sample");
    assertThat(copy().with("source.where", "n > 1").failure()).contains("JSON object");
    assertThat(copy().with("source.where", "{n: 1} {m: 1}").failure()).contains("JSON object");
    assertThat(copy().with("source.where", "{n: {$nope: 1}}").failure()).contains("$nope");
    assertThat(copy().with("source.columns", "{a: 1, b: 0}").failure()).contains("exclusion");
    assertThat(copy().with("source.query", "SELECT 1").failure()).contains("array of stages");
    assertThat(copy().with("source.query", "[{$out: 'x'}]").failure()).contains("only read");
    assertThat(Copy.of(source, sink).with("source.query", "[]").with("sink.table", "c").failure())
        .contains("--source-table");
    assertThat(Copy.of(source, sink).failure()).contains("name one with --source-table");
    assertThat(Copy.of(source, sink).with("source.query", "[]").failure())
        .contains("sink.table (--sink-table) is needed");
    assertThat(copy().with("requireSnapshot", true).failure()).contains("--require-snapshot");
    assertThat(copy().with("sink.afterSql", List.of("SELECT 1")).failure()).contains("runs no SQL");
    assertThat(copy().with("sink.where", "{}").failure()).contains("--sink-where");
    assertThat(copy().with("sink.table", "capped").failure()).contains("capped");
    assertThat(copy().with("sink.table", "series").failure()).contains("time series");
    assertThat(copy().with("sink.table", "a$b").failure()).contains("cannot be called");
    assertThat(Copy.of(source, source, "c").failure()).contains("onto itself");
    assertThat(Copy.of(source, source, "v").with("sink.table", "c").failure())
        .contains("onto itself");
    assertThat(sink.all("c")).containsExactly("{_id: old}");
    assertThat(source.all("c")).hasSize(1);
  }

  @Test
  void theRolesReadAndReadWriteAreEnough() {
    source.insert("c", "{_id: 1}").run("{createIndexes: 'c', indexes: [{name: 'n', key: {n: 1}}]}");
    try (MongoServer server = TestServers.orSkip(() -> MongoServer.start("--auth"))) {
      MongoDb guarded = MongoDb.on(server);
      guarded
          .client()
          .getDatabase("admin")
          .runCommand(BsonDocument.parse("{createUser: 'root', pwd: 'root', roles: ['root']}"));
      try (MongoClient root = MongoClients.create("mongodb://root:root@" + server.address())) {
        for (String role : List.of("read", "readWrite")) {
          root.getDatabase(guarded.database().name())
              .runCommand(
                  BsonDocument.parse(
                      "{createUser: '#', pwd: 'p@ss w:rd', roles: ['#']}".replace("#", role)));
        }
      }
      Copy in = Copy.of(source, guarded, "c");

      assertThat(in.failure()).contains("authentication");
      assertThat(in.with("sink.user", "read").with("sink.password", "p@ss w:rd").failure())
          .contains("readWrite");
      for (String mode : List.of("append", "complete", "complete-atomic", "incremental")) {
        in.with("sink.user", "readWrite").with("mode", mode).run();
      }
      Copy.of(guarded, sink, "c")
          .with("source.user", "read")
          .with("source.password", "p@ss w:rd")
          .run();
    }

    assertThat(sink.all("c")).containsExactly("{_id: 1}");
    assertThat(sink.indexes("c")).isEqualTo(source.indexes("c"));
  }

  private Copy copy() {
    return Copy.of(source, sink, "c");
  }
}
