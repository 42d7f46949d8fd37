package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.CleanupMode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Someone who can write to the sink's ledger must not be able to run SQL with the source's account.
 */
class AlteredLedgerTest {
  private final Db source =
      POSTGRES
          .create(
              "CREATE TABLE t(id int PRIMARY KEY, email text, shown boolean)",
              "CREATE TABLE salaries(id int PRIMARY KEY, email text, shown boolean)")
          .fill("t", 40, "n, 'private', n <= 30")
          .fill("salaries", 30, "n, 'private', true");
  private final Db sink = POSTGRES.create();
  private final Copy copy =
      Copy.of(source, sink, "t")
          .with("chunkRows", 10)
          .with("source.where", "shown")
          .with("transforms", "email=constant:masked");

  /** Each case is a kind of record, a text in that record, and its replacement. */
  static Stream<Arguments> changes() {
    return Stream.of(
        Arguments.of("task", ">= '21'", ">= (SELECT 21 FROM salaries LIMIT 1)"),
        Arguments.of("task", ">= '21'", ">= '21') OR (1 = 1"),
        Arguments.of("task", ">= '21'", ">= '21' AND \\\"email\\\" < 'q'"),
        Arguments.of("table", "\"filter\":\"shown\"", "\"filter\":\"true\""),
        Arguments.of("table", "\"query\":null", "\"query\":\"TABLE salaries\""),
        Arguments.of(
            "table", "\"name\":\"t\"},\"ownRowsOnly", "\"name\":\"salaries\"},\"ownRowsOnly"),
        Arguments.of("table", "[\"email=constant:masked\"]", "[]"));
  }

  @ParameterizedTest
  @MethodSource("changes")
  void aChangedPlanIsRefusedByTheRunAndByItsResume(String kind, String text, String replacement) {
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0);
      List<String> before =
          sink.rows("SELECT content FROM rowferry_ledger WHERE kind = '" + kind + "'");
      sink.run(
          "UPDATE rowferry_ledger SET content = replace(content, $$%s$$, $$%s$$) WHERE kind = '%s'"
              .formatted(text, replacement, kind));
      assertThat(sink.rows("SELECT content FROM rowferry_ledger WHERE kind = '" + kind + "'"))
          .isNotEqualTo(before);

      assertThatThrownBy(() -> run.copy(2)).hasMessageContaining("changed by someone else");
      run.steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }

    assertThat(copy.with("resume", true).failure()).contains("does not fit the job");
    assertThat(sink.rows("SELECT max(id), min(email), max(email) FROM t"))
        .containsExactly("10|masked|masked");
  }
}
