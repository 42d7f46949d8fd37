package io.rowferry.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.workflows.run.ReplicationResult;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Upserts, watermarks and deletes. */
public interface IncrementalContract extends SqlStoreUnderTest {
  String DATED = "CREATE TABLE t(id int PRIMARY KEY, u {timestamp})";

  private static Copy incremental(Db source, Db sink) {
    return Copy.of(source, sink, "t").with("mode", "incremental");
  }

  @FromEverySource
  @Essential
  default void rowsAreUpsertedOnThePrimaryKeyAUniqueKeyOrNamedColumns(TestDialect from) {
    Db source =
        from.create(
            "CREATE TABLE t(a int, b int, v varchar(9))",
            "INSERT INTO t VALUES (1,1,'new'),(1,2,NULL),(2,1,'added')");
    for (String key : List.of(", PRIMARY KEY (a, b)", ", UNIQUE (a, b)", "")) {
      Db sink =
          create(
              "CREATE TABLE t(a int, b int, v varchar(9)" + key + ")",
              "INSERT INTO t VALUES (1,1,'NEW'),(1,2,'old'),(9,9,'own')");
      Copy copy = incremental(source, sink);
      if (key.isEmpty()) {
        assertThat(copy.failure()).contains("--key-columns");
        assertThat(copy.with("keyColumns", List.of("a")).failure())
            .contains("more than one row", "(a) = (1)");
        copy.with("keyColumns", List.of("a", "b"));
      }
      copy.run();
      assertThat(sink.all("t")).containsExactly("1|1|new", "1|2|<null>", "2|1|added", "9|9|own");
      assertThat(sink.leftovers()).isEmpty();
    }
  }

  @FromEverySource
  @Essential
  default void rowsThatTieWithTheWatermarkArrive(TestDialect from) {
    Db source =
        from.create(
            DATED, "INSERT INTO t VALUES (0,'2023-01-01 10:00:00'),(1,'2024-01-01 10:00:00')");
    Db sink = create();
    Copy copy =
        incremental(source, sink)
            .with("incremental.watermarkColumn", "u")
            .with("incremental.lookback", 0)
            .with("incremental.trustLookback", true);
    copy.run();
    source.run("INSERT INTO t VALUES (2,'2024-01-01 10:00:00')");
    assertThat(copy.run().rows()).as("the old row is not read again").isEqualTo(2);
    assertThat(sink.rows("SELECT id FROM t")).containsExactly("0", "1", "2");
  }

  @Test
  default void aLateCommitArrives() throws SQLException {
    Db source = postgres(DATED);
    Db sink = create();
    Copy copy = incremental(source, sink).with("incremental.watermarkColumn", "u");
    try (Connection late = source.connect();
        Statement statement = late.createStatement()) {
      late.setAutoCommit(false);
      statement.execute("INSERT INTO t VALUES (3,'2024-01-01 10:00:05')");
      source.run("INSERT INTO t VALUES (4,'2024-01-01 10:00:06')");
      copy.run();
      assertThat(sink.rows("SELECT id FROM t")).containsExactly("4");
      late.commit();
    }
    copy.run();
    assertThat(sink.rows("SELECT id FROM t")).containsExactly("3", "4");
  }

  @Test
  default void aFailedRunDoesNotMoveTheWatermark() {
    Db source = create("CREATE TABLE t(id int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1,1)");
    Db sink = create("CREATE TABLE t(id int PRIMARY KEY, v int CHECK (v > 0))");
    Copy copy =
        incremental(source, sink)
            .with("incremental.watermarkColumn", "id")
            .with("incremental.lookback", 0)
            .with("incremental.trustLookback", true);
    copy.run();
    source.run("INSERT INTO t VALUES (2,0),(3,3)");
    copy.failure();
    source.run("UPDATE t SET v = 2 WHERE id = 2");
    copy.run();
    assertThat(sink.all("t")).containsExactly("1|1", "2|2", "3|3");
    assertThat(copy.with("incremental.watermarkValue", "2").run().rows()).isOne();
  }

  @Test
  default void aRowDatedFarAheadDoesNotCarryTheWatermarkAway() {
    Db source =
        create(DATED, "INSERT INTO t VALUES (1,'2024-01-01 10:00:00'),(2,'2999-01-01 00:00:00')");
    Db sink = create();
    Copy copy = incremental(source, sink).with("incremental.watermarkColumn", "u");
    copy.run();
    source.run("INSERT INTO t VALUES (3,'2024-02-01 10:00:00'),(4,NULL)");
    copy.run();
    assertThat(sink.all("t")).hasSize(4).isEqualTo(source.all("t"));
  }

  @FromEverySource
  default void onlyRowsGoneFromTheJobsPartOfTheSourceAreDeleted(TestDialect from) {
    Db source = from.create("CREATE TABLE t(id int PRIMARY KEY, u int)").fill("t", 6, "n, n");
    Db sink = create();
    Copy copy =
        incremental(source, sink)
            .with("source.where", "id < 100")
            .with("incremental.watermarkColumn", "u")
            .with("incremental.lookback", 0)
            .with("incremental.trustLookback", true)
            .with("incremental.deleteMissing", true)
            .with("chunkRows", 2);
    copy.run();
    sink.run("INSERT INTO t VALUES (500,0)");
    source.run("DELETE FROM t WHERE id = 2");
    ReplicationResult result = copy.run();
    assertThat(List.of(result.rows(), result.deleted())).containsExactly(1L, 1L);
    assertThat(sink.rows("SELECT id FROM t")).containsExactly("1", "3", "4", "5", "500", "6");
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  default void replacingATablesRowsForgetsItsWatermark() {
    Db source = create("CREATE TABLE t(id int PRIMARY KEY)").fill("t", 5, "n");
    Db sink = create();
    Copy copy =
        incremental(source, sink)
            .with("incremental.watermarkColumn", "id")
            .with("incremental.lookback", 0)
            .with("incremental.trustLookback", true);
    copy.run();
    for (String mode : List.of("complete", "complete-atomic")) {
      Copy.of(source, sink, "t").with("mode", mode).with("source.where", "id = 1").run();
      copy.run();
      assertThat(sink.all("t")).as(mode).isEqualTo(source.all("t"));
    }
    assertThat(copy.run().rows()).isOne();
  }

  @Test
  default void rowsWithAnIdentityAreUpsertedOnAnotherKey() {
    String table = "CREATE TABLE t(id {identity}, e varchar(9) UNIQUE, v int)";
    Db source = create(table, "INSERT INTO t(e, v) VALUES ('a',1),('b',2)");
    Db sink = create(table, "INSERT INTO t(e, v) VALUES ('a',0)");
    incremental(source, sink).with("keyColumns", List.of("e")).run();
    assertThat(sink.all("t")).containsExactly("1|a|1", "2|b|2");
  }
}
