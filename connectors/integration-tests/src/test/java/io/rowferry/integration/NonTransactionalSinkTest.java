package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.servers.Database;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests sinks in which a chunk's rows can be committed without its ledger record. */
class NonTransactionalSinkTest {
  private static final String TABLE = "CREATE TABLE t(id int PRIMARY KEY, v int)";

  private final Db source = SqlEngine.POSTGRES.create(TABLE).fill("t", 3000, "n, n");

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  void anAccountThatMayOnlyWriteRowsGetsALedgerOnThisHost(SqlEngine engine) throws IOException {
    Db sink =
        engine.create(TABLE, "CREATE TABLE stage(id int, v int)", "INSERT INTO t VALUES (0, 0)");
    String user = "writer_" + sink.database().name();
    sink.run(
        "CREATE USER "
            + user
            + (engine == SqlEngine.MYSQL ? " IDENTIFIED BY" : " PASSWORD")
            + " 'plain'");
    List.of("t", "stage")
        .forEach(
            table -> sink.run("GRANT SELECT, INSERT, UPDATE, DELETE ON " + table + " TO " + user));
    Copy copy =
        Copy.of(source, sink.as(user, "plain"), "t").with("chunkRows", 1000).with("jobs", 2);

    assertThat(copy.failure()).contains("staging table", "--sink-empty-first");
    assertThat(sink.all("t")).containsExactly("0|0");
    assertThat(copy.with("sink.emptyFirst", true).run().warnings())
        .singleElement()
        .asString()
        .contains("the ledger is on this host");
    assertThat(sink.all("t")).isEqualTo(source.all("t"));

    try (ManualRun run = new ManualRun(copy)) {
      assertThat(run.outline().onOneHost()).isTrue();
      run.copy(0, 1);
      // As if the process had died between the two commits of the second chunk.
      try (Stream<Path> ledgers = Files.list(Copy.DATA_DIRECTORY.resolve("ledgers"))) {
        ledgers
            .filter(file -> file.toString().endsWith(".sqlite"))
            .forEach(
                file ->
                    SqlEngine.SQLITE
                        .on(new Database("", "jdbc:sqlite:" + file, "", ""))
                        .run(
                            "DELETE FROM rowferry_ledger WHERE kind = 'chunk' AND name = '0000000001' AND scope = '"
                                + run.run().id()
                                + "'"));
      }
      assertThatThrownBy(() -> run.copy(1)).hasMessageContaining("started over");
      assertThat(run.complete().rows()).isEqualTo(3000);
    }
    assertThat(sink.all("t")).isEqualTo(source.all("t"));

    source.run("UPDATE t SET v = -v");
    copy.with("mode", "incremental").with("sink.stagingTable", "stage").run();
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(copy.with("mode", "append").failure()).contains("could add rows twice");
    assertThat(sink.tables()).containsExactly("stage", "t");
  }

  @Test
  void aTableWithoutTransactionsStartsOverAfterAChunkWasCutShort() {
    Db sink = SqlEngine.MYSQL.create(TABLE + " ENGINE=MyISAM");
    try (ManualRun run = new ManualRun(Copy.of(source, sink, "t").with("chunkRows", 1000))) {
      run.copy(0, 1);
      sink.run(
          "DELETE FROM rowferry_ledger WHERE kind = 'chunk' AND name = '0000000001'",
          "DELETE FROM t WHERE id > 1500");
      run.complete();
    }
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(Copy.of(source, sink, "t").with("mode", "complete-atomic").failure())
        .contains("no transactions");
  }
}
