package io.rowferry.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.TaskPage;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Chunks cover each row exactly once, and are about equal in size. The store under test is the
 * source.
 */
public interface ChunkContract extends SqlStoreUnderTest {
  @Test
  default void rowsWithANullSplitKeyAreCopied() {
    Db source =
        create(
            "CREATE TABLE t(k int UNIQUE, v text)",
            "INSERT INTO t VALUES (1,'a'),(9,'b'),(NULL,'c'),(NULL,'d')");
    assertThat(
            chunkSizes(source, copy -> copy.with("chunkRows", 1).with("source.splitColumn", "k")))
        .containsExactly(1L, 1L, 2L);
    chunkSizes(source, copy -> copy.with("chunkRows", 2));
  }

  @Test
  @Essential
  default void noRowIsLostAtAChunksEdge() {
    Db source = create("CREATE TABLE t(id bigint PRIMARY KEY)").fill("t", 7, "n - 4");
    for (int round = 0; round < 2; round++) {
      for (int rows : List.of(20, 4, 3, 1)) {
        assertThat(chunkSizes(source, copy -> copy.with("chunkRows", rows)))
            .allMatch(size -> size <= rows);
      }
      source.run(
          "DELETE FROM t WHERE id NOT BETWEEN -3 AND 3",
          "INSERT INTO t VALUES (-9223372036854775808),(9223372036854775807)");
    }
  }

  @Test
  default void anOutlierDoesNotSkewTheChunks() {
    Db source =
        create("CREATE TABLE t(id bigint NOT NULL PRIMARY KEY)")
            .fill("t", 200, "n")
            .run("INSERT INTO t VALUES (9000000000000000000)");
    assertThat(chunkSizes(source, copy -> copy.with("chunkRows", 51)))
        .containsExactly(51L, 51L, 51L, 48L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
      k varchar(20) PRIMARY KEY                    ; CASE n % 5 WHEN 0 THEN 'é' WHEN 1 THEN 'E''' WHEN 2 THEN '😀?' WHEN 3 THEN ' _%' ELSE 'z' END || n
      k {uuid} PRIMARY KEY                         ; CAST('00000000-0000-4000-8000-' || (100000000000 + n * n) AS {uuid cast})
      k decimal(30,0) PRIMARY KEY                  ; 9007199254740992 + n
      a int, b varchar(9), PRIMARY KEY (a, b)      ; n / 150, 'b' || n
      a int, b varchar(200)                        ; n % 50, 'no key'
      """)
  default void anyKeyGivesEvenChunks(String columns, String values) {
    Db source = create("CREATE TABLE t(" + columns + ")").fill("t", 2000, values);
    assertThat(
            chunkSizes(source, copy -> copy.with("chunkRows", 500)).stream()
                .filter(size -> size > 0))
        .hasSizeBetween(4, 5)
        .allMatch(size -> size <= 700);
  }

  @Test
  default void rowsLargerThanABatchAreCopied() {
    Db source =
        postgres(
            "CREATE TABLE t AS SELECT g AS id, repeat(md5(g::text) || E'\\t\\\\é', 100000) AS body, decode(repeat(md5(g::text), 200000), 'hex') AS b FROM generate_series(1,3) g");
    String digests = "SELECT id, md5(body), md5(b) FROM t";
    assertThat(thereAndBack(source, "CREATE TABLE t(id int, body text, b bytea)").rows(digests))
        .isEqualTo(source.rows(digests));
  }

  @Test
  default void aPlanIsReadInPagesAndOneTooLargeIsRefused() {
    Db source = create("CREATE TABLE t(id int NOT NULL PRIMARY KEY)").fill("t", 30_000, "n");
    try (ManualRun run = new ManualRun(Copy.of(source, create(), "t").with("chunkRows", 1))) {
      assertThat(run.outline().tasks()).isEqualTo(30_000);
      TaskPage page = run.copy(29_000).steps().pendingTasks(run.run(), 29_000, 3);
      assertThat(page.tasks()).extracting(TaskPage.Task::number).containsExactly(29_001, 29_002);
      assertThat(page.next()).isEqualTo(29_003);
    }
    assertThat(
            Copy.of(source, create())
                .with("source.query", "SELECT a.id FROM t a, t b WHERE b.id < 9")
                .with("sink.table", "q")
                .with("chunkRows", 1)
                .failure())
        .contains("--chunk-rows");
  }

  /** Copies table {@code t} into a table with no key, which would show a row that came twice. */
  private List<Long> chunkSizes(Db source, UnaryOperator<Copy> settings) {
    Db sink = postgres();
    Copy.of(source, sink)
        .with("source.query", "SELECT * FROM t WHERE 1 = 0")
        .with("sink.table", "t")
        .run();
    try (ManualRun run = new ManualRun(settings.apply(Copy.of(source, sink, "t")))) {
      // A repeated analysis, like a resume, accepts only bounds that it recognises.
      run.steps().analyse(run.run());
      List<Long> sizes =
          run.pending().stream()
              .map(task -> run.steps().copyChunk(run.run(), task).rows())
              .toList();
      run.complete();
      assertThat(sink.all("t")).isEqualTo(source.all("t"));
      return sizes;
    }
  }
}
