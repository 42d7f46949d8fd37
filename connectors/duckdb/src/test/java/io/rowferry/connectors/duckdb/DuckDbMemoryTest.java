package io.rowferry.connectors.duckdb;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Work on tables that are large for the memory limit. At 32MB, 800,000 row versions fit. */
class DuckDbMemoryTest {
  private static final TestDialect DUCKDB = DuckDbTestDialect.DUCKDB;
  private static final Map<String, String> SMALL = Map.of("memoryLimit", "32MB");
  private static final String STORED =
      "SELECT estimated_size FROM duckdb_tables() WHERE table_name = 't'";

  private static TableName named(String name) {
    return new TableName("main", name);
  }

  /** The copy of the open file and its log is what a crash would leave. */
  @Test
  void deletesAllOverATableRewriteItAndSurviveACrash() throws IOException {
    Path file = DuckDbTestDialect.newFile("large.duckdb");
    Path crashed = DuckDbTestDialect.newFile("crashed.duckdb");
    Db db =
        DuckDbTestDialect.DUCKDB
            .at(file)
            .run(
                "CREATE TABLE t(id int NOT NULL, v int DEFAULT 5)",
                "INSERT INTO t SELECT range, 0 FROM range(1000000)",
                "COMMENT ON TABLE t IS 'it''s large'",
                "COMMENT ON COLUMN t.v IS 'value'",
                "CREATE VIEW seen AS FROM t",
                "CREATE TABLE kept AS SELECT id FROM t WHERE id % 1000 <> 7",
                "CREATE TABLE changed AS SELECT CAST(range * 5 AS int) AS id, 1 AS v FROM range(200010)");
    List<String> key = List.of("id");
    try (Store<SinkSession> store =
            new DuckDbConnector()
                .openSink(new StoreAddress(db.database().url(), null, null, SMALL));
        SinkSession session = store.session()) {
      Merging merging = session.get(Merging.class);
      assertThat(merging.deleteAbsent(named("t"), named("kept"), key, null)).isEqualTo(1000);
      session.rollback();
      assertThat(session.get(SinkTables.class).count(named("t"))).isEqualTo(1_000_000);

      // This delete is made in place, and the next two rewrite the table.
      assertThat(merging.deleteWithin(named("t"), "t.id = 1")).isEqualTo(1);
      assertThat(merging.deleteAbsent(named("t"), named("kept"), key, "id > 7")).isEqualTo(999);
      assertThat(merging.countStaged(named("t"), named("changed"), key)).isEqualTo(200_000);
      assertThat(merging.repeatedKey(named("changed"), key)).isEmpty();
      assertThat(merging.repeatedKey(named("changed"), List.of("v"))).contains("1");
      merging.merge(named("t"), named("changed"), List.of("id", "v"), key);
      session.commit();
      Files.copy(file, crashed);
      Files.copy(Path.of(file + ".wal"), Path.of(crashed + ".wal"));
    }
    for (Db result : List.of(db, DuckDbTestDialect.DUCKDB.at(crashed))) {
      assertThat(
              result.rows(
                  "SELECT count(*), count(DISTINCT id), sum(v), count(*) FILTER (id % 1000 = 7),"
                      + " count(*) FILTER ((id % 5 = 0) <> (v = 1)) FROM seen"))
          .containsExactly("999010|999010|200010|1|0");
      assertThat(result.rows(STORED)).containsExactly("999010");
      assertThat(result.tables()).containsExactlyInAnyOrder("t", "kept", "changed");
      assertThat(
              result.rows(
                  "SELECT t.comment, c.comment, column_default FROM duckdb_tables() t"
                      + " JOIN duckdb_columns() c USING (table_name) WHERE table_name = 't' AND column_name = 'v'"))
          .containsExactly("it's large|value|5");
      assertThatThrownBy(() -> result.run("INSERT INTO t VALUES (NULL, 1)"))
          .hasMessageContaining("NOT NULL");
    }
  }

  /** A sequence keeps the table from being rewritten. Its row versions then take 48 MB. */
  @Test
  @Tag("long")
  void aTableThatIsChangedInPlaceGetsMoreMemoryAndStaysReadable() {
    Db source =
        DUCKDB.create("CREATE TABLE t AS SELECT range * 1000 AS id, 1 AS v FROM range(6000)");
    Db sink =
        DUCKDB.create(
            "CREATE TABLE t(id bigint DEFAULT nextval('ids'), v int)",
            "INSERT INTO t SELECT range, 0 FROM range(6000000)");
    Copy.of(source, sink, "t")
        .with("mode", "incremental")
        .with("keyColumns", List.of("id"))
        .with("sink.parameters", SMALL)
        .run();
    assertThat(sink.rows(STORED)).containsExactly("6006000");

    Db totals = DUCKDB.create();
    Copy.of(/* source= */ sink, totals)
        .with("source.query", "SELECT count(*) AS n, sum(v) AS total FROM t")
        .with("source.parameters", SMALL)
        .with("sink.table", "totals")
        .run();
    assertThat(totals.all("totals")).containsExactly("6000000|6000");
  }

  /** One deleted row in each of 163 row groups takes 43 MB. */
  @Test
  void aFewDeletesFarApartGetTheirMemoryAndTheTableStaysReadable() {
    Db db = DUCKDB.create("CREATE TABLE t AS SELECT CAST(range AS int) AS id FROM range(20000000)");
    RowBatch keys = new RowBatch(1, RowBatch.DEFAULT_ROWS);
    IntStream.range(0, 163)
        .forEach(group -> keys.addText(String.valueOf(group * DuckDbMemory.GROUP_ROWS + 7)));
    StoreAddress address = new StoreAddress(db.database().url(), null, null, SMALL);
    try (Store<SinkSession> store = new DuckDbConnector().openSink(address);
        SinkSession session = store.session()) {
      session
          .get(RowEditor.class)
          .delete(named("t"), session.catalog().describe(named("t")).columns(), keys);
      session.commit();
    }
    try (Store<SinkSession> store = new DuckDbConnector().openSink(address);
        SinkSession session = store.session()) {
      assertThat(session.get(SinkTables.class).count(named("t"))).isEqualTo(20_000_000 - 163);
    }
    assertThat(db.rows("SELECT count(*) FROM t WHERE id % 122880 = 7")).containsExactly("0");
  }

  @Test
  void aColumnNamedLikeDuckDbsRowIdIsOnlyAColumn() {
    Db source =
        DUCKDB.create(
            "CREATE TABLE t(id int PRIMARY KEY, rowid int)", "INSERT INTO t VALUES (1, 8), (3, 8)");
    Db sink =
        DUCKDB.create("CREATE TABLE t(id int, rowid int)", "INSERT INTO t VALUES (1, 7), (2, 7)");
    Copy.of(source, sink, "t")
        .with("mode", "incremental")
        .with("incremental.deleteMissing", true)
        .run();
    assertThat(sink.all("t")).containsExactly("1|8", "3|8");
  }

  @Test
  @Tag("long")
  void aTableWithManyColumnsIsLoadedAndMerged() {
    String columns =
        IntStream.range(0, 400).mapToObj(i -> "range + " + i + " AS c" + i).collect(joining(", "));
    Db source = DUCKDB.create("CREATE TABLE t AS SELECT " + columns + " FROM range(130000)");
    Db sink = DUCKDB.create();
    Copy copy =
        Copy.of(source, sink, "t").with("keyColumns", List.of("c0")).with("chunkRows", 130_000);
    copy.run();
    copy.with("mode", "incremental").run();
    String sum = "SELECT count(*), sum(hash(t)) FROM t";
    assertThat(sink.rows(sum)).isEqualTo(source.rows(sum));
  }
}
