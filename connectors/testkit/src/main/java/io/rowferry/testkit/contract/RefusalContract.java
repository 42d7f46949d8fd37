package io.rowferry.testkit.contract;

import static io.rowferry.testkit.StoreFeature.EMPTY_STRINGS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.StoreFeature;
import io.rowferry.testkit.TestDialect;
import io.rowferry.workflows.run.ReplicationResult;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A value that cannot be copied exactly is reported by row and column, and no other data is lost.
 */
public interface RefusalContract extends SqlStoreUnderTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      text          | varchar(3)   | 'abc'        | 'abcdefgh'            | ENFORCED_LENGTHS
      text          | varchar(3)   | 'abc'        | 'abc  '               | ENFORCED_LENGTHS
      text          | char(3)      | 'abc'        | 'a '                  | ENFORCED_LENGTHS
      text          | int          | '5'          | 'five'                |
      bigint        | int          | 2147483647   | 2147483648            | FOUR_BYTE_INTEGERS
      numeric       | int          | 2            | 2.5                   |
      numeric       | decimal(5,2) | 999.99       | 1.005                 | ENFORCED_DECIMAL_PRECISION
      numeric       | decimal(5,2) | 999.99       | 1000                  | ENFORCED_DECIMAL_PRECISION
      float8        | {float}      | 0.5          | 0.1                   | FOUR_BYTE_FLOATS
      bigint        | {double}     | 5            | 9007199254740993      |
      timestamp     | date         | '2024-01-01' | '2024-01-01 00:00:01' | DATES_WITHOUT_TIME
      time          | time(0)      | '01:02:03'   | '01:02:03.5'          | ENFORCED_TIME_PRECISION
      """)
  default void aValueThatDoesNotFitIsNamed(
      String from, String to, String fits, String doesNot, @Nullable StoreFeature limit) {
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, v " + from + ")",
            "INSERT INTO t VALUES (1," + fits + ")");
    Db sink = create("CREATE TABLE t(id int PRIMARY KEY, v " + to + ")");
    Copy copy = Copy.of(source, sink, "t");
    copy.run();
    assertThat(sink.rows("SELECT id FROM t WHERE v = " + fits)).containsExactly("1");
    source.run("INSERT INTO t VALUES (2," + doesNot + ")");
    // A store without this limit can hold the value.
    if (limit != null && !supports(limit)) {
      copy.run();
      assertThat(sink.rows("SELECT id FROM t WHERE v = " + doesNot)).containsExactly("2");
    } else {
      assertThat(copy.failure()).contains("id=2", "column v");
    }
  }

  @FromEverySource
  @Essential
  default void rowsThatTheSinkRefusesGoToRejectsUpToTheLimit(TestDialect from) {
    Db source =
        from.create("CREATE TABLE t(id int PRIMARY KEY, v int)")
            .fill(
                "t", 100, "n, CASE n WHEN 17 THEN NULL WHEN 60 THEN -1 WHEN 90 THEN 89 ELSE n END");
    String strict = "CREATE TABLE t(id int PRIMARY KEY, v int NOT NULL UNIQUE CHECK (v > 0))";
    Db sink = create(strict);
    Copy copy = Copy.of(source, sink, "t").with("chunkRows", 40);
    assertThat(copy.with("maxRejects", 2).failure()).contains("More than 2 rows");
    ReplicationResult result = copy.with("maxRejects", 3).run();
    assertThat(List.of(result.rows(), result.rejected())).containsExactly(97L, 3L);
    assertThat(sink.all("t"))
        .isEqualTo(source.rows("SELECT * FROM t WHERE id NOT IN (17, 60, 90)"));
    assertThat(
            sink.rows(
                "SELECT row_key, row_data FROM rowferry_rejects WHERE reason LIKE '_%' AND run_id LIKE '"
                    + result.runId()
                    + "'"))
        .map(sink::lowerCaseNames)
        .containsExactly(
            "id=17|{\"id\":\"17\",\"v\":null}",
            "id=60|{\"id\":\"60\",\"v\":\"-1\"}",
            "id=90|{\"id\":\"90\",\"v\":\"89\"}");
  }

  @Test
  default void aStagedRowThatBreaksACheckGoesToRejects() {
    Db source =
        create(
            "CREATE TABLE t(id int PRIMARY KEY, v varchar(9))",
            "INSERT INTO t VALUES (1,'1'),(2,'7'),(3,'check(')");
    Db sink =
        create(
            "CREATE TABLE t(id int PRIMARY KEY, v varchar(9) CHECK (v <> '7' AND (v <> ')')), own int DEFAULT 1, CHECK (own = 1))");
    assertThat(
            Copy.of(source, sink, "t")
                .with("mode", "incremental")
                .with("maxRejects", 1)
                .run()
                .rejected())
        .isOne();
    assertThat(sink.all("t")).containsExactly("1|1|1", "3|check(|1");
  }

  @FromEverySource
  default void aRowThatBreaksAConstraintIsNamedByItsKey(TestDialect from) {
    Db source = from.create("CREATE TABLE t(id int PRIMARY KEY, v int)").fill("t", 50, "n, 42 - n");
    Db sink = create("CREATE TABLE t(id int PRIMARY KEY, v int CHECK (v <> 0))");
    assertThat(Copy.of(source, sink, "t").failure()).contains("id=42");
  }

  @Test
  default void aWrongPasswordFailsAndIsNotShown() {
    Db source = postgres("CREATE TABLE t(id int)");
    assertThat(Copy.of(source.as(source.database().user(), "not-the-one"), create(), "t").failure())
        .contains("source", "password")
        .doesNotContain("not-the-one");
  }

  @Test
  default void aJobThatCannotWorkLeavesTheSinkUntouched() {
    Db source =
        create(
            "CREATE TABLE t(id int PRIMARY KEY, v date)",
            "CREATE TABLE wide(id int, extra int)",
            "CREATE TABLE narrow(v int)");
    Db sink = create("CREATE TABLE t(id int NOT NULL, v int)", "INSERT INTO t VALUES (1,2)");
    assertThat(Copy.of(source, sink, "absent").with("sink.table", "t").failure())
        .contains("no table absent");
    assertThat(Copy.of(source, sink, "t").failure())
        .contains("Column v", "cannot be written exactly");
    assertThat(Copy.of(source, sink, "wide").with("sink.table", "t").failure())
        .contains("no column extra");
    assertThat(Copy.of(source, sink, "narrow").with("sink.table", "t").failure())
        .contains("id is NOT NULL");
    assertThat(Copy.of(source, sink, "t").with("source.where", "nope = 1").failure())
        .contains("nope");
    assertThat(Copy.of(source, sink, "wide").with("sink.autoCreate", false).failure())
        .contains("does not exist");
    assertThat(sink.all("t")).containsExactly("1|2");
    assertThat(sink.tables()).containsExactly("t");
  }

  @Test
  default void aTableIsNeverCopiedOntoItself() {
    Db both =
        create(
            "CREATE TABLE t(id int PRIMARY KEY)",
            "INSERT INTO t VALUES (1)",
            "CREATE VIEW v AS SELECT * FROM t");
    assertThat(Copy.of(both, both, "t").failure()).contains("onto itself");
    assertThat(Copy.of(both, both, "v").with("sink.table", "t").failure()).contains("onto itself");
    assertThat(
            Copy.of(both, both)
                .with("source.query", "SELECT id FROM v")
                .with("sink.table", "t")
                .failure())
        .contains("onto itself");
    Copy.of(both, both, "t").with("sink.table", "u").run();
    assertThat(both.all("u")).isEqualTo(both.all("t")).containsExactly("1");
  }

  @Test
  default void anEmptyStringIsKeptOrNamed() {
    Db source =
        postgres("CREATE TABLE t(id int PRIMARY KEY, s varchar(9))", "INSERT INTO t VALUES (1,'')");
    Db sink = create("CREATE TABLE t(id int PRIMARY KEY, s varchar(9))");
    Copy copy = Copy.of(source, sink, "t");
    if (supports(EMPTY_STRINGS)) {
      copy.run();
      assertThat(sink.all("t")).containsExactly("1|");
    } else {
      assertThat(copy.failure()).contains("id=1", "column s");
      assertThat(sink.all("t")).isEmpty();
    }
  }
}
