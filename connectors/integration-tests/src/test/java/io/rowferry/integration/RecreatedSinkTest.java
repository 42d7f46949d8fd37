package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rowferry.connectors.file.TestFolder;
import io.rowferry.connectors.mongodb.MongoDb;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.CleanupMode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A sink table that is dropped and recreated has none of the rows that the ledger records. */
class RecreatedSinkTest {
  private static final String TABLE = "CREATE TABLE t(id int PRIMARY KEY, v int)";

  private final Db source = SqlEngine.SQLITE.create().run(TABLE).fill("t", 4, "n * 1000, n");

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL", "SQLITE"})
  void theWatermarkOfADroppedTableIsNotUsed(SqlEngine engine) {
    Db sink = engine.create();
    Copy copy = incremental(Copy.of(source, sink, "t"));
    copy.run();

    sink.run("DROP TABLE t", TABLE, "INSERT INTO t VALUES (1000, 0)");
    copy.run();

    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(copy.run().rows()).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void aTableWhoseCounterWasMovedKeepsItsWatermark(SqlEngine engine) {
    Db counted =
        SqlEngine.SQLITE
            .create()
            .run("CREATE TABLE t(id integer PRIMARY KEY AUTOINCREMENT, v int)")
            .fill("t", 5, "n * 1000, n")
            .run("DELETE FROM t WHERE id = 5000");
    Db sink = engine.create().run("CREATE TABLE t(id bigint AUTO_INCREMENT PRIMARY KEY, v int)");
    awaitNextSecond(sink);
    Copy copy = incremental(Copy.of(counted, sink, "t"));
    copy.run();

    assertThat(copy.run().rows()).isEqualTo(1);
    sink.run("INSERT INTO t(v) VALUES (0)");
    assertThat(sink.rows("SELECT id FROM t WHERE v = 0")).containsExactly("5001");
  }

  @Test
  void theWatermarkOfADroppedCollectionIsNotUsed() {
    MongoDb sink = MongoDb.create();
    Copy copy = incremental(Copy.of(source, sink, "t"));
    copy.run();
    assertThat(copy.run().rows()).isEqualTo(1);

    List<String> whole = sink.fields("t");
    RawBsonDocument first = sink.collection("t").find().first();
    sink.collection("t").drop();
    sink.collection("t").insertOne(first);
    copy.run();

    assertThat(sink.fields("t")).hasSize(4).containsExactlyInAnyOrderElementsOf(whole);
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL", "SQLITE"})
  void aResumeDoesNotTakeAnotherTablesRowsForItsOwn(SqlEngine engine) {
    Db sink = engine.create().run(TABLE);
    Copy copy = Copy.of(source, sink, "t").with("chunkRows", 2);
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0).steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }

    recreate(engine, sink, "(1, 0), (2, 0), (3, 0)");
    copy.with("resume", true).run();

    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  void aTableThatIsMadeAgainDuringTheRunFailsIt() {
    Db sink = SqlEngine.POSTGRES.create().run(TABLE);
    try (ManualRun run = new ManualRun(Copy.of(source, sink, "t").with("chunkRows", 2))) {
      run.copy(0);
      sink.run("DROP TABLE t", TABLE);

      assertThatThrownBy(run::complete).hasMessageContaining("dropped or made again");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"complete", "append"})
  void aResumeWritesAPublishedFileAgainThatWasDeleted(String mode) throws IOException {
    TestFolder csv = TestFolder.create().file("t.csv");
    Copy copy = Copy.of(source, csv, "t").with("mode", mode);
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0).steps().publish(run.run());
      run.steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }

    Files.delete(csv.location());
    copy.with("resume", true).run();

    assertThat(csv.text()).isEqualTo("id,v\r\n1000,1\r\n2000,2\r\n3000,3\r\n4000,4\r\n");
  }

  private static Copy incremental(Copy copy) {
    return copy.with("mode", "incremental").with("incremental.watermarkColumn", "id");
  }

  /** MySQL keeps a table's time of creation in whole seconds. */
  private static void awaitNextSecond(Db sink) {
    String now = "SELECT CAST(now() AS CHAR)";
    String before = sink.rows(now).get(0);
    await().until(() -> !sink.rows(now).get(0).equals(before));
  }

  private static void recreate(SqlEngine engine, Db sink, String rows) {
    if (engine == SqlEngine.MYSQL) {
      awaitNextSecond(sink);
    }
    sink.run("DROP TABLE t", TABLE, "INSERT INTO t VALUES " + rows);
  }
}
