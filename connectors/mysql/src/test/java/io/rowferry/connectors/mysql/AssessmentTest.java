package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.migration.ObjectReport;
import io.rowferry.workflows.migration.ValueProblem;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Tests that an assessment finds what a migration then meets, and that its remedies work. */
class AssessmentTest {
  private static final Pattern OVERRIDE = Pattern.compile("--type-override '([^']+)'");

  private static List<String> found(MigrationReport report) {
    return report.findings().values().stream()
        .map(
            problem ->
                problem.table().replaceFirst(".*\\.", "")
                    + "|"
                    + problem.column()
                    + "|"
                    + problem.problem().replaceFirst(" in \\w+\\.", " in ")
                    + "|"
                    + problem.count()
                    + "|"
                    + problem.exampleKey())
        .toList();
  }

  private static List<String> suggestedOverrides(MigrationReport report) {
    return report.findings().values().stream()
        .flatMap(problem -> OVERRIDE.matcher(problem.remedy()).results())
        .map(match -> match.group(1))
        .toList();
  }

  private static List<String> manualKinds(MigrationReport report) {
    return report.manual().stream().map(ObjectReport::kind).sorted().toList();
  }

  private static void grant(Db db, MigrationReport report, String side) {
    report.findings().privileges().stream()
        .filter(problem -> problem.side().equals(side))
        .forEach(problem -> db.run(problem.remedy().replaceAll("^.*run: |;$", "")));
  }

  @Test
  void eachRefusedValueOfMySqlIsCountedAndHandledByItsRemedy() {
    Db source =
        MYSQL.create(
            "CREATE TABLE t (id int PRIMARY KEY, born date NOT NULL, odd date, note text, doc json, size enum('s','m'))",
            "SET sql_mode = 'ALLOW_INVALID_DATES'",
            """
        INSERT INTO t VALUES (1, '2000-01-01', NULL, 'a', '[]', 's'), (2, '0000-00-00', NULL, 'a\\0', NULL, 'huge'),
          (3, '2020-00-00', '2021-02-30', 'b\\0', JSON_ARRAY('\\0'), 'm'), (4, '2000-01-01', NULL, 'c\\0', NULL, NULL)
        """);
    Db target = POSTGRES.create();
    Migrate migrate = Migrate.of(source, target);

    MigrationReport report = migrate.assess();

    assertThat(found(report))
        .containsExactly(
            "t|born|zero dates|2|id=2",
            "t|odd|a value for date is a date that no calendar has|1|id=3",
            "t|note|NUL characters|3|id=2",
            "t|doc|NUL characters|1|id=3",
            "t|size|a value for \"public\".\"t_size\" is not written exactly like one of the column's labels|1|id=2");
    assertThat(target.tables()).isEmpty();
    assertThat(requireNonNull(report.findings().estimate()).seconds()).isPositive();
    assertThat(suggestedOverrides(report))
        .containsExactly("column:t.odd=text", "column:t.size=text");

    assertThat(migrate.failure()).contains("id=2", "column born");
    assertThat(migrate.with("zeroDatesToNull", true).failure()).contains("id=2", "column note");
    assertThat(migrate.with("stripNuls", true).failure()).contains("id=2", "column size");
    assertThat(migrate.with("typeOverrides", List.of("column:t.size=text")).failure())
        .contains("id=3", "column odd");
    assertThat(found(migrate.with("typeOverrides", suggestedOverrides(report)).assess())).isEmpty();
    migrate.runCleanly();
    assertThat(target.rows("SELECT id, born, odd, note, size FROM t WHERE id IN (2, 3)"))
        .containsExactly("2|<null>|<null>|a|", "3|<null>|2021-02-30|b|m");
  }

  @Test
  void anOverrideIsAssessedAsTheLoadJudgesIt() {
    Db source =
        MYSQL.create(
            "CREATE TABLE t (id int PRIMARY KEY, n int, took time, doc text, host text)",
            "INSERT INTO t VALUES (1, 5, '01:00', '{}', '10.0.0.1'), (2, 40000, '25:00', '{', '10.0.0.1'), (3, -40000, '01:00', '1', 'nowhere')");
    Migrate migrate =
        Migrate.of(source, POSTGRES.create())
            .with(
                "typeOverrides",
                List.of(
                    "column:n=smallint", "type:time=time", "column:doc=jsonb", "column:host=inet"));

    assertThat(found(migrate.assess()))
        .containsExactly(
            "t|n|a value for smallint is outside the range -32768 to 32767|2|id=2",
            "t|took|a value for time without time zone is not a time of day|1|id=2",
            "t|doc|a value for jsonb is not valid JSON|1|id=2",
            "t|host|a value for inet is not valid for that type|1|id=3");
    assertThat(migrate.failure()).contains("id=2", "column n");
    assertThat(migrate.with("maxRejects", 2).assess().findings().values())
        .noneMatch(ValueProblem::blocking);
    assertThat(requireNonNull(migrate.run().summary().load()).rejected()).isEqualTo(2);
  }

  @Test
  void orphansAndDuplicatesAreJudgedAsTheTargetComparesThem() {
    Db source =
        MYSQL.create(
            "CREATE TABLE p (code varchar(9) COLLATE utf8mb4_general_ci PRIMARY KEY)",
            "CREATE TABLE c (id int PRIMARY KEY, code varchar(9) COLLATE utf8mb4_general_ci, tag varchar(9) COLLATE utf8mb4_general_ci, UNIQUE KEY by_tag (tag), FOREIGN KEY (code) REFERENCES p (code))",
            "INSERT INTO p VALUES ('e')",
            "SET foreign_key_checks = 0",
            "INSERT INTO c VALUES (1, 'E', 'x'), (2, 'é', 'ab'), (3, NULL, 'A\\0b'), (4, 'zz', NULL), (5, 'zz', NULL)");
    Migrate migrate = Migrate.of(source, POSTGRES.create()).with("stripNuls", true);

    // The server may read the rows in the order of any index.
    assertThat(found(migrate.assess()))
        .satisfiesExactly(
            duplicates ->
                assertThat(duplicates)
                    .matches("c.tag.values that would be duplicates in the index by_tag.2.id=[23]"),
            orphans -> assertThat(orphans).matches("c.code.rows without a parent in p.3.id=[245]"));
    assertThat(manualKinds(migrate.run())).containsExactly("foreign key", "index");

    source.run("DELETE FROM c WHERE id IN (2, 4, 5)");
    Migrate again = Migrate.of(source, POSTGRES.create()).with("stripNuls", true);
    assertThat(found(again.assess())).isEmpty();
    again.runCleanly();
  }

  @Test
  void sqliteValuesOfTheWrongTypeAreKeptByTheSuggestedOverrides() {
    Db source =
        SQLITE.create(
            "CREATE TABLE t (id integer PRIMARY KEY, n integer, half integer, day date, name text)",
            "INSERT INTO t VALUES (1, 1, 1, '2000-01-01', 'a'), (2, 'many', 1.5, 'soon', CAST(x'ff' AS text)), (3, '', 2, NULL, NULL)");
    Db target = POSTGRES.create();
    Migrate migrate = Migrate.of(source, target);

    MigrationReport report = migrate.assess();

    assertThat(found(report))
        .containsExactly(
            "t|n|a value for bigint is not a number|2|id=2",
            "t|half|a value for bigint is not a whole number|1|id=2",
            "t|day|a value for date is not a date such as 2024-05-06 or 2024-05-06 07:08:09|1|id=2",
            "t|name|a value for \"public\".\"ilike_text\" is not UTF-8 text|1|id=2");
    assertThat(suggestedOverrides(report))
        .containsExactly(
            "column:t.n=text", "column:t.half=numeric", "column:t.day=text", "column:t.name=bytea");
    assertThat(migrate.failure()).contains("id=2", "column n");
    migrate.with("typeOverrides", suggestedOverrides(report)).runCleanly();
    assertThat(target.rows("SELECT n, half, day, encode(name, 'hex') FROM t WHERE id = 2"))
        .containsExactly("many|1.5|soon|ff");
  }

  @Test
  void brokenChecksLongIndexEntriesAndDatesInTwoFormatsAreFound() {
    Db source =
        SQLITE.create(
            "CREATE TABLE t (id integer PRIMARY KEY, n int CONSTRAINT positive CHECK (n > 0), body text, at datetime)",
            "CREATE INDEX by_body ON t (body)",
            "CREATE UNIQUE INDEX by_at ON t (at)",
            "PRAGMA ignore_check_constraints = 1",
            """
        INSERT INTO t VALUES (1, NULL, hex(zeroblob(9000)), '2000-01-01 00:00:00'), (2, 0, hex(randomblob(1500)), '2000-01-01T00:00'),
          (3, -1, hex(randomblob(1300)), NULL)
        """);
    Migrate migrate = Migrate.of(source, POSTGRES.create());

    assertThat(found(migrate.assess()))
        .containsExactlyInAnyOrder(
            "t|body|values that are too long for the index by_body|1|id=2",
            "t|at|values that would be duplicates in the index by_at|2|id=1",
            "t||rows that break the check positive|2|id=2");
    assertThat(manualKinds(migrate.run())).containsExactly("check", "index", "index");

    source.run("DELETE FROM t WHERE id = 2", "UPDATE t SET n = 1");
    Migrate again = Migrate.of(source, POSTGRES.create());
    assertThat(found(again.assess())).isEmpty();
    again.runCleanly();
  }

  @Test
  void valuesOfPostgresThatMySqlLacksAreFound() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE t (id int PRIMARY KEY, day date, n numeric, code text UNIQUE)",
            "INSERT INTO t VALUES (1, 'infinity', 1, 'a'), (2, '0001-01-01 BC', 'NaN', 'b'), (3, NULL, 2, repeat('x', 800))");
    Db target = MYSQL.create();
    Migrate migrate = Migrate.of(source, target);

    MigrationReport report = migrate.assess();

    assertThat(report.findings().values())
        .extracting(
            problem -> problem.column() + "|" + problem.count() + "|" + problem.exampleKey())
        .containsExactly("day|2|id=1", "n|1|id=2", "code|1|id=3");
    assertThat(suggestedOverrides(report))
        .containsExactly("column:t.day=longtext", "column:t.n=longtext");
    assertThat(migrate.failure()).contains("id=1", "column day");
    migrate.with("typeOverrides", suggestedOverrides(report)).with("maxRejects", 1).run();
    assertThat(target.rows("SELECT id, day, n FROM t"))
        .containsExactly("1|infinity|1", "2|0001-01-01 BC|NaN");
  }

  @Test
  void withinPostgresOnlyConstraintsThatTheTargetValidatesAreTested() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE p (id int PRIMARY KEY)",
            "CREATE TABLE c (id int PRIMARY KEY, valid int REFERENCES p, unchecked int)",
            "SET session_replication_role = replica",
            "INSERT INTO c VALUES (1, NULL, 9), (2, 9, -9)",
            "ALTER TABLE c ADD FOREIGN KEY (unchecked) REFERENCES p NOT VALID, ADD CHECK (unchecked > 0) NOT VALID");
    Migrate migrate = Migrate.of(source, POSTGRES.create());

    assertThat(found(migrate.assess()))
        .containsExactly("c|valid|rows without a parent in p|1|id=2");
    assertThat(migrate.run().manual())
        .singleElement()
        .matches(object -> object.name().contains("c_valid_fkey"));
    assertThat(migrate.with("sink", POSTGRES.create().endpoint()).with("foldNames", true).failure())
        .contains("Leave out --fold-names");
  }

  @Test
  void aPostgresSourceThatCannotBeReadNamesTheGrants() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE t (id int PRIMARY KEY)",
            "CREATE TABLE guarded (id int)",
            "ALTER TABLE guarded ENABLE ROW LEVEL SECURITY");
    String reader = "r_" + source.database().name();
    source.run(
        "CREATE ROLE " + reader + " LOGIN PASSWORD 'secret'",
        "GRANT SELECT ON guarded TO " + reader);
    Migrate migrate = Migrate.of(source.as(reader, "secret"), POSTGRES.create());
    String select = "GRANT SELECT ON \"public\".\"t\" TO " + reader;

    assertThat(migrate.failure()).contains(select);
    source.run(select);
    MigrationReport report = migrate.assess();
    assertThat(report.findings().privileges())
        .singleElement()
        .matches(problem -> problem.blocking() && problem.remedy().contains("BYPASSRLS"));
    grant(source, report, "source");
    migrate.runCleanly();
  }

  @Test
  void privilegesAreReportedWithTheGrantsThatFixThem() {
    Db source = MYSQL.create("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    Db target = POSTGRES.create();
    String reader = "r_" + source.database().name();
    String writer = "w_" + target.database().name();
    source.run(
        "CREATE USER " + reader + " IDENTIFIED BY 'secret'", "GRANT SELECT ON t TO " + reader);
    target.run(
        "REVOKE CREATE ON SCHEMA public FROM PUBLIC",
        "CREATE ROLE " + writer + " LOGIN PASSWORD 'secret'");
    Migrate migrate = Migrate.of(source.as(reader, "secret"), target.as(writer, "secret"));

    MigrationReport report = migrate.assess();

    assertThat(report.findings().privileges())
        .extracting(problem -> problem.side() + " " + problem.blocking())
        .containsExactly("source false", "target true");
    assertThat(migrate.failure())
        .contains("nothing was changed", "GRANT USAGE, CREATE ON SCHEMA \"public\" TO " + writer);
    grant(source, report, "source");
    grant(target, report, "target");
    assertThat(migrate.assess().findings().privileges()).isEmpty();
    migrate.runCleanly();
    assertThat(target.all("t")).containsExactly("1");
  }
}
