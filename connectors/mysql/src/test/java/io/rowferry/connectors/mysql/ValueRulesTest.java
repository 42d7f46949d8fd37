package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.testkit.Migrate;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.run.ChangedValues;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.run.ReplicationResult;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Tests the rules for a whole job, in copies and in migrations. */
class ValueRulesTest {
  private static Db zeroDatesAndNuls() {
    return MYSQL.create(
        "CREATE TABLE t (id int PRIMARY KEY, born date NOT NULL DEFAULT '0000-00-00', seen datetime, note varchar(9), doc json)",
        """
        INSERT INTO t VALUES (1, '2000-01-02', '2000-01-02 03:04:05', 'a', '{"k": "\\\\\\\\u0000"}'),
          (2, '0000-00-00', '0000-00-00 00:00:00', 'b\\0c\\0', '{"k": "x\\\\u0000y"}'),
          (3, '2020-00-00', NULL, '\\0', NULL), (4, '2020-05-00', NULL, NULL, NULL)
        """);
  }

  private static final List<String> CLEANED =
      List.of(
          "1|2000-01-02|2000-01-02 03:04:05|a|{\"k\": \"\\\\u0000\"}",
          "2|<null>|<null>|bc|{\"k\": \"xy\"}",
          "3|<null>|<null>||<null>",
          "4|<null>|<null>|<null>|<null>");

  private static Copy withRules(Copy copy) {
    return copy.with("zeroDatesToNull", true).with("stripNuls", true);
  }

  private static List<String> counts(List<ChangedValues> changed) {
    return changed.stream().map(values -> values.column() + "=" + values.count()).toList();
  }

  private static List<String> types(Db postgres, String table) {
    return postgres.rows(
        "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attnum > 0 AND attrelid = '"
            + table
            + "'::regclass");
  }

  @Test
  void eachErrorNamesTheRuleThatThenChangesAndCountsTheValues() {
    Db source = zeroDatesAndNuls();
    Db sink = POSTGRES.create();
    Copy copy = Copy.of(source, sink, "t");

    assertThat(copy.failure()).contains("id=2", "born", "--zero-dates-to-null");
    assertThat(copy.with("zeroDatesToNull", true).failure())
        .contains("id=2", "note", "--strip-nuls");
    assertThat(Copy.of(source, POSTGRES.create(), "t").with("source.columns", "id, doc").failure())
        .contains("id=2", "doc", "--strip-nuls");
    ReplicationResult result = withRules(copy).with("verify", true).run();

    assertThat(sink.all("t")).isEqualTo(CLEANED);
    assertThat(counts(result.changed())).containsExactly("born=3", "seen=1", "note=2", "doc=1");
    assertThat(result.warnings())
        .anyMatch(
            warning ->
                warning.contains(
                    "--zero-dates-to-null changed 4 value(s): 3 in public.t.born, 1 in public.t.seen."))
        .anyMatch(warning -> warning.contains("allow NULL") && warning.endsWith(": born."));
    assertThat(requireNonNull(result.verification()).equal()).isTrue();
  }

  @Test
  void verificationAndRepairApplyTheRules() {
    Db source = zeroDatesAndNuls();
    Db sink = POSTGRES.create();
    withRules(Copy.of(source, sink, "t")).run();

    assertThat(withRules(Copy.of(source, sink, "t")).verify().equal()).isTrue();
    assertThat(Copy.of(source, sink, "t").verify().equal()).isFalse();
    sink.run("DELETE FROM t WHERE id = 2", "UPDATE t SET born = '1999-01-01' WHERE id = 3");
    withRules(Copy.of(source, sink, "t")).with("repair", true).verify();

    assertThat(sink.all("t")).isEqualTo(CLEANED);
  }

  @Test
  void aValueIsCountedOnceAcrossRepeatedChunksAndAResumeInANewSnapshot() {
    Db source =
        MYSQL
            .create("CREATE TABLE t (id int PRIMARY KEY, d date)")
            .fill("t", 30, "n, IF(n % 2, '0000-00-00', '2000-01-01')");
    Db sink = POSTGRES.create();
    Copy copy = withRules(Copy.of(source, sink, "t")).with("chunkRows", 10);
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0, 0, 1).steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }
    source.run("UPDATE t SET d = '0000-00-00' WHERE id = 2");

    assertThat(counts(copy.with("resume", true).run().changed())).containsExactly("d=16");
    assertThat(sink.rows("SELECT count(*) FROM t WHERE d IS NULL")).containsExactly("16");
  }

  @Test
  void aKeyScanDoesNotCountTheValuesAgain() {
    Db source =
        SQLITE.create(
            "CREATE TABLE t (k text PRIMARY KEY, n int)",
            "INSERT INTO t VALUES ('a' || char(0), 1), ('b', 2)");
    Db sink =
        POSTGRES.create(
            "CREATE TABLE t (k text PRIMARY KEY, n int)", "INSERT INTO t VALUES ('gone', 0)");
    Copy copy =
        withRules(Copy.of(source, sink, "t"))
            .with("mode", "incremental")
            .with("incremental.deleteMissing", true)
            .with("incremental.watermarkColumn", "n");
    assertThat(counts(copy.run().changed())).containsExactly("k=1");
    source.run("INSERT INTO t VALUES ('c' || char(0), 3)");
    ReplicationResult second = copy.with("incremental.watermarkValue", "2").run();

    assertThat(second.rows()).isEqualTo(1);
    assertThat(counts(second.changed())).containsExactly("k=1");
    assertThat(sink.all("t")).containsExactly("a|1", "b|2", "c|3");
  }

  @Test
  void aZeroDateInAKeyOrInAnExistingNotNullColumnIsRefusedByName() {
    Db source =
        MYSQL.create(
            "CREATE TABLE k (day date PRIMARY KEY)",
            "INSERT INTO k VALUES ('0000-00-00')",
            "CREATE TABLE n (id int PRIMARY KEY, day date)",
            "INSERT INTO n VALUES (7, '0000-00-00')",
            "CREATE TABLE f (id int PRIMARY KEY, day date)",
            "SET sql_mode = 'ALLOW_INVALID_DATES'",
            "INSERT INTO f VALUES (8, '2021-02-30')");
    Db sink = POSTGRES.create("CREATE TABLE n (id int PRIMARY KEY, day date NOT NULL)");

    assertThat(withRules(Copy.of(source, sink, "k")).failure())
        .contains("column day", "part of the key");
    assertThat(withRules(Copy.of(source, sink, "n")).failure())
        .contains("id=7", "column day", "is NOT NULL");
    assertThat(withRules(Copy.of(source, sink, "f")).failure()).contains("id=8", "no calendar");
  }

  @Test
  void onTheSameEngineADateColumnKeepsItsDefinitionApartFromNotNull() {
    Db source =
        zeroDatesAndNuls()
            .run(
                "ALTER TABLE t ADD made datetime NOT NULL DEFAULT '2001-02-03 00:00:00' COMMENT 'NOT NULL'");
    Db sink = MYSQL.create();
    withRules(Copy.of(source, sink, "t")).runVerified();

    assertThat(sink.rows("SELECT id, born, note FROM t WHERE id IN (2, 3)"))
        .containsExactly("2|<null>|bc", "3|<null>|");
    assertThat(
            sink.rows(
                "SELECT column_name, is_nullable, column_default, column_comment FROM information_schema.columns WHERE table_schema = database() AND column_name IN ('born', 'made')"))
        .containsExactly("born|YES|<null>|", "made|YES|2001-02-03 00:00:00|NOT NULL");

    Db file =
        SQLITE.create(
            "CREATE TABLE t (id int PRIMARY KEY, d date NOT NULL, u)",
            "INSERT INTO t VALUES (1, '0000-00-00', 5)");
    Db other = SQLITE.create();
    withRules(Copy.of(file, other, "t")).runVerified();
    assertThat(other.rows("SELECT id, d, typeof(u) FROM t")).containsExactly("1|<null>|integer");
  }

  @Test
  void keysOfJsonThatBecomeEqualAreRefused() {
    Db source =
        MYSQL.create(
            "CREATE TABLE t (id int PRIMARY KEY, doc json)",
            "INSERT INTO t VALUES (1, JSON_OBJECT('a', 1, 'a\\0', 2))");

    assertThat(withRules(Copy.of(source, POSTGRES.create(), "t")).failure())
        .contains("id=1", "repeats a key");
  }

  @Test
  void overridesChooseTypesThatStillJudgeEachValue() {
    Db source =
        MYSQL.create(
            "CREATE TABLE Orders (ID int PRIMARY KEY, paid_at datetime, made datetime, flag tinyint(1), price decimal(9,3))",
            "INSERT INTO Orders VALUES (1, '2020-01-02 03:04:05', '2020-01-02 00:00:00', 1, 1.25)");
    Db sink = POSTGRES.create();
    Copy.of(source, sink, "Orders")
        .with("foldNames", true)
        .with(
            "typeOverrides",
            List.of(
                "type:datetime=date",
                "column:orders.*_at=timestamptz(0)",
                "type:tinyint(1)=bool",
                "column:price=decimal(5, 2)"))
        .runVerified();

    assertThat(types(sink, "orders"))
        .containsExactly(
            "flag|boolean",
            "id|integer",
            "made|date",
            "paid_at|timestamp(0) with time zone",
            "price|numeric(5,2)");
    Function<String, String> failure =
        override ->
            Copy.of(source, sink, "Orders")
                .with("sink.table", "other")
                .with("typeOverrides", List.of(override))
                .failure();
    assertThat(failure.apply("column:price=numeric(5,1)")).contains("ID=1", "would be rounded");
    assertThat(failure.apply("column:price=date")).contains("price", "cannot be written exactly");
    assertThat(failure.apply("column:price=nosuch")).contains("no type nosuch");
    assertThat(failure.apply("column:price=text not null"))
        .contains("The type override column:price=text not null");
    assertThat(failure.apply("column:cost=text")).contains("matches no column");
    assertThatThrownBy(() -> failure.apply("column:price=text; DROP TABLE orders"))
        .hasMessageContaining("is not the name of a type");
  }

  @Test
  void overridesApplyInMySqlAndSqlite() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE t (id int PRIMARY KEY, name text, n numeric)",
            "INSERT INTO t VALUES (1, 'abc', 7)");
    Db mysql = MYSQL.create();
    Db sqlite = SQLITE.create();
    for (Db sink : List.of(mysql, sqlite)) {
      Copy.of(source, sink, "t")
          .with("typeOverrides", List.of("type:text=VARCHAR(3)", "type:numeric=integer"))
          .runVerified();
      assertThat(
              Copy.of(source, sink, "t")
                  .with("typeOverrides", List.of("type:text=text unique"))
                  .failure())
          .contains("no type text unique");
    }

    assertThat(
            mysql.rows(
                "SELECT column_type FROM information_schema.columns WHERE table_schema = database() AND table_name = 't'"))
        .containsExactly("int", "int", "varchar(3)");
    assertThat(sqlite.rows("SELECT type FROM pragma_table_info('t')"))
        .containsExactly("INTEGER", "INTEGER", "VARCHAR(3)");
  }

  @Test
  void theSameMigrationContinuesOnceEachRuleIsAdded() {
    Db target = POSTGRES.create();
    Migrate migrate =
        Migrate.of(
            zeroDatesAndNuls()
                .run("ALTER TABLE t MODIFY seen datetime NULL, ALTER born DROP DEFAULT"),
            target);

    assertThat(migrate.failure()).contains("--zero-dates-to-null");
    assertThat(migrate.with("zeroDatesToNull", true).failure()).contains("--strip-nuls");
    MigrationReport report = migrate.with("stripNuls", true).runCleanly();

    assertThat(target.all("t")).isEqualTo(CLEANED);
    assertThat(counts(requireNonNull(report.summary().load()).changed()))
        .containsExactly("born=3", "seen=1", "note=2", "doc=1");
    assertThat(Migrate.object(report, "table", "t").notes())
        .contains("Column born: It allows NULL, which takes the place of zero dates.");
  }

  @Test
  void aMigrationWithinMySqlMakesDateColumnsNullable() {
    Db target = MYSQL.create();
    MigrationReport report =
        Migrate.of(zeroDatesAndNuls(), target).with("zeroDatesToNull", true).runCleanly();

    assertThat(
            target.run("INSERT INTO t (id) VALUES (5)").rows("SELECT id FROM t WHERE born IS NULL"))
        .containsExactly("2", "3", "4", "5");
    assertThat(Migrate.object(report, "table", "t").notes())
        .contains("Column born: It allows NULL, which takes the place of zero dates.");
  }

  @Test
  void aForeignKeyColumnFollowsTheOverrideOfItsParent() {
    Db source =
        MYSQL.create(
            "CREATE TABLE p (id int AUTO_INCREMENT PRIMARY KEY)",
            "CREATE TABLE c (p_id int, FOREIGN KEY (p_id) REFERENCES p (id))",
            "INSERT INTO p VALUES (4)",
            "INSERT INTO c VALUES (4)");
    Db target = POSTGRES.create();
    Migrate.of(source, target).with("typeOverrides", List.of("column:p.id=int8")).runCleanly();

    assertThat(types(target, "c")).containsExactly("p_id|bigint");
    assertThat(target.run("INSERT INTO p DEFAULT VALUES").all("p")).containsExactly("4", "5");
  }
}
