package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.BothDatabases;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.migration.ObjectReport;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Defaults, checks and generated columns treat new rows as they did on the source. */
class TranslatedExpressionsTest {
  private static final String TABLE =
      """
      CREATE TABLE item (
        id int PRIMARY KEY, qty int DEFAULT (2 * 3), price decimal(8,2) DEFAULT -1.5, active tinyint(1) DEFAULT 1,
        code varchar(9) COLLATE utf8mb4_general_ci DEFAULT (concat('it''s', '\\\\')), size enum('s','M') DEFAULT 'M',
        due date DEFAULT (curdate() + INTERVAL 7 DAY), made datetime DEFAULT CURRENT_TIMESTAMP,
        half decimal(12,4) AS (qty / 2) STORED,
        label varchar(60) AS (concat_ws('/', upper(code), size, price, date_format(due, '%Y%m'))) STORED,
        tail varchar(9) AS (substr(code, -2)) VIRTUAL,
        large tinyint(1) AS (active AND greatest(qty, price) > 5) STORED,
        CONSTRAINT known_code CHECK (code <> 'none' AND code NOT LIKE 'x\\_%' AND length(code) < 7),
        CONSTRAINT even CHECK (qty / 2 <> 1.5),
        CONSTRAINT sized CHECK (active = 0 OR size = 'm' OR qty > 0)
      ) CHARACTER SET utf8mb4""";

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  void newRowsGetTheSameValuesAndRefusals(SqlEngine engine) throws SQLException {
    Db source = engine.create();
    // MariaDB does not allow date_format in a generated column.
    String table =
        engine == SqlEngine.MYSQL
            ? TABLE
            : TABLE.replace("date_format(due, '%Y%m')", "year(due) * 100 + month(due)");
    source
        .database()
        .execute(
            table,
            "INSERT INTO item (id, qty, code, active) VALUES (1, 7, 'é', 0), (2, NULL, NULL, NULL), (3, -1, 'abc', 1)");
    Db target = SqlEngine.POSTGRES.create();

    Migrate.of(source, target).runCleanly();

    try (BothDatabases both = new BothDatabases(source, target)) {
      both.accept(
          "INSERT INTO item (id) VALUES (4)",
          "INSERT INTO item (id, qty, code, size, due) VALUES (5, 5, 'xa1', 's', '2024-02-29')");
      both.answer(
          "SELECT qty, price, code, size, half, tail, large FROM item WHERE id = 4",
          "6|-1.50|it's\\|M|3.0000|s\\|1");
      both.answer(
          "SELECT half, label, tail, large FROM item WHERE id = 5",
          "2.5000|XA1/s/-1.50/202402|a1|0");
      both.answer(
          "SELECT count(*) FROM item WHERE id = 4 AND due > made + INTERVAL '6' DAY - INTERVAL '1' SECOND AND due <= made + INTERVAL '7' DAY AND made <= now()",
          "1");
      both.refuse(
          "INSERT INTO item (id, code) VALUES (6, 'NONE ')",
          "INSERT INTO item (id, code) VALUES (6, 'X_1')",
          "INSERT INTO item (id, code) VALUES (6, 'éééé')",
          "INSERT INTO item (id, qty) VALUES (6, 3)",
          "INSERT INTO item (id, qty, size) VALUES (6, 0, 's')");
    }
  }

  @Test
  void aGeneratedColumnWhoseValuesDifferKeepsTheSourcesValues() throws SQLException {
    Db source = SqlEngine.MARIADB.create();
    source
        .database()
        .execute(
            "CREATE TABLE word (id int PRIMARY KEY, s varchar(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci, vowel int AS (s = 'e') STORED)",
            "INSERT INTO word (id, s) VALUES (1, 'é'), (2, 'x')",
            "CREATE VIEW vowels AS SELECT id FROM word WHERE s = 'e'",
            "CREATE VIEW a_count AS SELECT count(*) AS n FROM vowels");
    Db target = SqlEngine.POSTGRES.create();

    MigrationReport report = Migrate.of(source, target).run();

    assertThat(report.manual())
        .extracting(ObjectReport::kind)
        .containsExactlyInAnyOrder("generated column", "view", "view");
    assertThat(Migrate.object(report, "generated column", "vowel").notes().get(0))
        .endsWith("with different values of vowel.");
    assertThat(Migrate.object(report, "view", "vowels").suggestion())
        .startsWith("CREATE OR REPLACE VIEW");
    assertThat(target.rows("SELECT id, vowel FROM word")).containsExactly("1|1", "2|0");
    assertThat(target.rows("SELECT viewname FROM pg_views WHERE schemaname = 'public'")).isEmpty();
  }
}
