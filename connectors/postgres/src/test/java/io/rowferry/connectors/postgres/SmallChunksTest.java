package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.ChunkTrace;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests the small tables that share a task. The largest is copied first. */
class SmallChunksTest {
  private static final List<String> TABLES = List.of("a", "b", "c");

  private final Db source =
      POSTGRES
          .create()
          .run(
              "CREATE TABLE a AS SELECT n AS id FROM generate_series(1, 3000) n",
              "CREATE TABLE b AS SELECT n AS id FROM generate_series(1, 200) n",
              "CREATE TABLE c AS SELECT n AS id FROM generate_series(1, 10) n");
  private final Db sink = POSTGRES.create();
  private final Copy copy = Copy.of(source, sink).with("source.tables", "*").with("jobs", 1);

  @Test
  void theyCommitInOneTransactionAndARetryAddsNothing() {
    try (ManualRun run = new ManualRun(copy)) {
      assertThat(run.pending()).containsExactly(0);
      run.copy(0, 0);
      assertThat(
              sink.rows(
                  "SELECT xmin::text FROM a UNION SELECT xmin::text FROM b UNION SELECT xmin::text FROM c"))
          .hasSize(1);
      assertThat(run.complete().rows()).isEqualTo(3210);
    }
    assertEqualTables();
  }

  @Test
  void aRefusedRowIsNamedAndTheTablesBeforeItAreKept() {
    sink.run("CREATE TABLE b(id int CONSTRAINT unlucky CHECK (id <> 13))");
    try (ManualRun run = new ManualRun(copy)) {
      List<ChunkTrace> traces = new ArrayList<>();
      assertThatThrownBy(() -> run.steps(new Attempt(traces::add)).copyChunk(run.run(), 0))
          .hasMessageContainingAll("public.b", "13", "unlucky");
      assertThat(traces)
          .filteredOn(ChunkTrace::finished)
          .extracting(ChunkTrace::table)
          .containsExactly("public.a");
      assertThat(sink.all("a")).isEqualTo(source.all("a"));
      assertThat(sink.all("b")).isEmpty();
      sink.run("ALTER TABLE b DROP CONSTRAINT unlucky");
      run.complete();
    }
    assertEqualTables();
  }

  @Test
  void tablesThatAreCreatedAtOnceMayNeedTheSameNewSchemaAndTypes() {
    source.run(
        "CREATE SCHEMA shop",
        "CREATE TYPE shop.size AS ENUM ('s', 'm')",
        """
        DO $$ BEGIN FOR n IN 1..4 LOOP EXECUTE format(
          'CREATE TABLE shop.t%s AS SELECT id, ''m''::shop.size AS size FROM generate_series(1, 20) id',
          n); END LOOP; END $$""");

    // A table of several chunks is a group of its own.
    Copy.of(source, sink)
        .with("source.tables", "shop.*")
        .with("chunkRows", 10)
        .with("jobs", 4)
        .run();

    for (int table = 1; table <= 4; table++) {
      String rows = "SELECT id, size, pg_typeof(size) FROM shop.t" + table + " ORDER BY id";
      assertThat(sink.rows(rows)).hasSize(20).isEqualTo(source.rows(rows));
    }
  }

  private void assertEqualTables() {
    TABLES.forEach(table -> assertThat(sink.all(table)).isEqualTo(source.all(table)));
  }
}
