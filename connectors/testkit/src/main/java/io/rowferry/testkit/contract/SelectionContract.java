package io.rowferry.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.workflows.inspect.PlanReport;
import io.rowferry.workflows.run.ReplicationResult;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which rows and columns are read. */
public interface SelectionContract extends SqlStoreUnderTest {
  private static Db numbers(TestDialect dialect) {
    return dialect
        .create("CREATE TABLE t(id int NOT NULL PRIMARY KEY, n int, s varchar(9))")
        .fill("t", 30, "n, n * 2, 'a?b'");
  }

  @FromEverySource
  @Essential
  default void aFilterKeepsItsMeaningInEveryChunk(TestDialect from) {
    Db sink = create();
    Copy.of(numbers(from), sink, "t")
        .with("source.columns", "id, n + 1 AS m, s")
        .with("source.where", "id < 3 OR (id > 28 AND s = 'a?b') -- the ends")
        .with("chunkRows", 1)
        .run();
    assertThat(sink.rows("SELECT id, m, s FROM t"))
        .containsExactly("1|3|a?b", "29|59|a?b", "2|5|a?b", "30|61|a?b");
  }

  @FromEverySource
  default void aQueryAndAViewAreCopiedInChunks(TestDialect from) {
    Db source = numbers(from).run("CREATE VIEW v AS SELECT id, n FROM t WHERE id > 10");
    Db sink = create();
    assertThat(Copy.of(source, sink, "v").with("chunkRows", 5).run().chunks())
        .isGreaterThanOrEqualTo(4);
    assertThat(sink.all("v")).isEqualTo(source.all("v"));
    String query = "SELECT a.id, b.n, b.s FROM t a JOIN t b ON b.id = a.id + 1";
    assertThat(
            Copy.of(source, sink)
                .with("source.query", query + ";")
                .with("sink.table", "q")
                .with("chunkRows", 10)
                .run()
                .chunks())
        .isGreaterThanOrEqualTo(3);
    assertThat(sink.all("q")).isEqualTo(source.rows(query));
  }

  @Test
  default void aQueryWhoseRowsMayDifferEachTimeRunsOnce() {
    Db sink = create();
    ReplicationResult result =
        Copy.of(numbers(dialect()), sink)
            .with("source.query", sink.translate("SELECT id FROM t LIMIT 20"))
            .with("sink.table", "q")
            .with("chunkRows", 5)
            .run();
    assertThat(result.chunks()).isOne();
    assertThat(sink.all("q")).hasSize(20).doesNotHaveDuplicates();
  }

  @Test
  default void sinkColumnsAreMatchedByPosition() {
    Db sink = create("CREATE TABLE t(x int, y int)");
    Copy.of(numbers(dialect()), sink, "t")
        .with("source.columns", "id, n")
        .with("sink.columns", List.of("y", "x"))
        .with("source.where", "id = 3")
        .run();
    assertThat(sink.all("t")).containsExactly("6|3");
  }

  @Test
  default void aPlanWritesNothing() {
    Db sink = create();
    PlanReport.TableReport table =
        Copy.of(numbers(dialect()), sink, "t").with("chunkRows", 10).plan().tables().get(0);
    assertThat(List.of(table.estimatedRows(), table.chunks())).containsExactly(30L, 3);
    assertThat(table.statements().get(0)).startsWith("CREATE TABLE");
    assertThat(sink.tables()).isEmpty();
  }

  @Test
  default void aSelectListThatCombinesRowsIsNotSplit() {
    Db source = numbers(dialect());
    for (String list :
        List.of("DISTINCT s", "max(n) AS m", "row_number() OVER (ORDER BY id) AS r")) {
      Db sink = create();
      Copy.of(source, sink, "t").with("source.columns", list).with("chunkRows", 10).run();
      assertThat(sink.all("t")).as(list).isEqualTo(source.rows("SELECT " + list + " FROM t"));
    }
  }
}
