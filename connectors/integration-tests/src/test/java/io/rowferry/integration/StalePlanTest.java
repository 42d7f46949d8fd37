package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalReplication;
import io.rowferry.activities.local.ProgressListener;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.secret.Secrets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests changes that invalidate a plan or a watermark after it was made. */
class StalePlanTest {
  private static final String TABLE = "CREATE TABLE t(id int PRIMARY KEY, v decimal(10,3))";

  private final Db source = SqlEngine.POSTGRES.create(TABLE).fill("t", 3, "n * 1000, 1.234");

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  void sqlBeforeTheLoadMayMakeTheTableOnlyAsItWasPlanned(SqlEngine engine) {
    Db sink = engine.create();
    Copy copy = Copy.of(source, sink, "t");

    assertThat(copy.with("sink.beforeSql", List.of(TABLE.replace("10,3", "10,1"))).failure())
        .contains("Column v", "(10,1)", "(10,3)", "before the load");

    sink.run("DROP TABLE IF EXISTS t");
    copy.with("sink.beforeSql", List.of(TABLE)).run();
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @Test
  void aResumeRefusesAColumnWhoseTypeHasChangedAtEitherEnd() {
    Db sink =
        SqlEngine.POSTGRES.create(TABLE, "ALTER TABLE t ADD CONSTRAINT low CHECK (id < 3000)");
    Copy copy =
        Copy.of(source, sink, "t").with("chunkRows", 1).with("jobs", 1).with("resume", true);
    assertThat(copy.failure()).contains("id=3000");

    sink.run("ALTER TABLE t DROP CONSTRAINT low", "ALTER TABLE t ALTER v TYPE decimal(10,4)");
    assertThat(copy.failure()).contains("Column v of the sink's", "without resume");
    sink.run("ALTER TABLE t ALTER v TYPE decimal(10,3)");
    source.run("ALTER TABLE t ALTER v TYPE decimal(10,5)");
    assertThat(copy.failure()).contains("Column v of the source's", "without resume");
    assertThat(sink.all("t")).hasSize(2);

    source.run("ALTER TABLE t ALTER v TYPE decimal(10,3)");
    copy.run();
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(sink.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRES, source.table, t, ALTER v TYPE, 1.23456",
    "MYSQL, source.table, t, MODIFY v, 1.234",
    "MYSQL, source.query, SELECT * FROM t, MODIFY v, 1.234"
  })
  void aSourceColumnThatIsWidenedAfterPlanningStopsTheRun(
      SqlEngine engine, String field, String rows, String alter, String value) {
    Db from = engine.create(TABLE).fill("t", 3, "n, 1.234");
    Db sink = SqlEngine.POSTGRES.create(TABLE);
    Copy copy = Copy.of(from, sink).with(field, rows).with("sink.table", "t");
    try (ManualRun run = new ManualRun(copy.with("allowInconsistent", true))) {
      from.run("ALTER TABLE t " + alter + " decimal(12,5)", "UPDATE t SET v = " + value);
      assertThatThrownBy(() -> run.copy(0))
          .hasMessageContainingAll("Column v of the source's", "(12,5)");
    }
    assertThat(sink.all("t")).isEmpty();
  }

  @Test
  void aTableThatIsEmptiedUnderAWatermarkIsRefused() {
    Db sink = SqlEngine.SQLITE.create();
    Copy copy = watermarked(sink);
    copy.run();

    assertThat(copy.with("sink.beforeSql", List.of("DELETE FROM t")).failure())
        .contains("was emptied");

    assertThat(watermarked(sink).run().rows()).isEqualTo(3);
  }

  @Test
  void otherTransformsOrAnotherHashKeyReadEveryRowAgain() {
    Db sink = SqlEngine.SQLITE.create("CREATE TABLE t(id INTEGER PRIMARY KEY, v TEXT)");
    Copy plain = watermarked(sink);
    Copy masked = watermarked(sink).with("transforms", List.of("v=hash")).with("hashKey", "one");

    for (Copy copy : List.of(masked, plain, masked)) {
      assertThat(copy.run().rows()).isEqualTo(3);
      assertThat(copy.run().rows()).isEqualTo(1);
    }
    assertThat(masked.with("hashKey", "two").run().rows()).isEqualTo(3);
    assertThat(masked.verify().equal()).isTrue();
  }

  @Test
  void sourcesThatOneReferenceStandsForHaveAWatermarkEach() {
    Db other = SqlEngine.POSTGRES.create(TABLE, "INSERT INTO t VALUES (1, 1), (4000, 4)");
    Db sink = SqlEngine.SQLITE.create();
    Copy copy = watermarked(sink).with("source.connect", "${SHARD}");

    assertThat(runOn(source, copy)).isEqualTo(3);
    assertThat(runOn(other, copy)).isEqualTo(2);
    assertThat(runOn(source, copy)).isEqualTo(1);
    assertThat(sink.rows("SELECT id FROM t")).containsExactly("1", "1000", "2000", "3000", "4000");
  }

  @Test
  void aQueryHasAWatermarkForEachSchemaThatItIsRunIn() {
    source.run("CREATE SCHEMA other", "CREATE TABLE other.t AS SELECT id - 1 AS id, v FROM t");
    Db sink = SqlEngine.SQLITE.create(TABLE);
    Copy copy = watermarked(sink).with("source.query", "SELECT * FROM t");

    copy.run();
    copy.with("source.parameters", Map.of("currentSchema", "other")).run();

    assertThat(sink.all("t")).hasSize(6);
  }

  @Test
  void aDatabaseThatADriverPropertyNamesHasItsOwnWatermark() {
    // With a plug-in, the driver may be given properties that it does not list.
    String plugIn = "org.postgresql.ssl.NonValidatingFactory";
    Copy copy = watermarked(SqlEngine.SQLITE.create());
    copy.with("source.parameters", Map.of("sslfactory", plugIn, "databaseName", "one")).run();

    assertThat(
            copy.with("source.parameters", Map.of("sslfactory", plugIn, "databaseName", "two"))
                .run()
                .rows())
        .isEqualTo(3);
    assertThat(
            copy.with(
                    "source.parameters",
                    Map.of("sslfactory", plugIn, "databaseName", "one", "socketTimeout", "99"))
                .run()
                .rows())
        .isEqualTo(1);
  }

  @Test
  void aResumeDoesNotContinueTheRunOfAnotherSource() {
    Db other = SqlEngine.POSTGRES.create(TABLE).fill("t", 3, "n * 1000, 5");
    Db sink =
        SqlEngine.POSTGRES.create(TABLE, "ALTER TABLE t ADD CONSTRAINT low CHECK (id < 3000)");
    Copy copy =
        Copy.of(source, sink, "t")
            .with("source.connect", "${SHARD}")
            .with("chunkRows", 1)
            .with("jobs", 1)
            .with("resume", true);
    assertThatThrownBy(() -> runOn(source, copy)).hasMessageContaining("id=3000");
    sink.run("ALTER TABLE t DROP CONSTRAINT low");

    runOn(other, copy);

    assertThat(sink.all("t")).isEqualTo(other.all("t"));
  }

  @Test
  void aSourceThatHasFallenBelowTheWatermarkIsReadInFull() {
    Db sink = SqlEngine.POSTGRES.create();
    watermarked(sink).run();
    source.run("DELETE FROM t", "INSERT INTO t VALUES (1, 1), (1000, 2)");

    assertThat(watermarked(sink).run().rows()).isEqualTo(2);

    assertThat(sink.all("t")).containsAll(source.all("t"));
    assertThat(watermarked(sink).run().rows()).isEqualTo(1);
  }

  private static long runOn(Db shard, Copy copy) {
    Map<String, String> environment =
        Map.of(
            "SHARD", shard.database().url(), "ROWFERRY_DATA_DIR", Copy.DATA_DIRECTORY.toString());
    try (ReplicationEngine engine = new ReplicationEngine(new Secrets(environment))) {
      return new LocalReplication(engine, ProgressListener.NONE).run(copy.job()).rows();
    }
  }

  private Copy watermarked(Db sink) {
    return Copy.of(source, sink, "t")
        .with("mode", "incremental")
        .with("incremental.watermarkColumn", "id");
  }
}
