package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.MigrationContract;
import io.rowferry.workflows.migration.MigrationPhase;
import org.junit.jupiter.api.Test;

class PostgresMigrationStepsTest implements MigrationContract {
  @Override
  public TestDialect dialect() {
    return POSTGRES;
  }

  @Test
  void aRestartNamesEveryKindOfObjectThatItWouldTakeAlong() {
    Db source =
        create(
            "CREATE TYPE mood AS ENUM ('low')",
            "CREATE TABLE sale (id int, m mood) PARTITION BY RANGE (id)",
            "CREATE TABLE sale_old PARTITION OF sale FOR VALUES FROM (0) TO (10)",
            "INSERT INTO sale VALUES (1, 'low')",
            "CREATE FUNCTION twice(int) RETURNS int LANGUAGE sql AS 'SELECT $1 * 2'");
    Db target = create();
    Migrate migration = Migrate.of(source, target).with("restart", true);
    MigrationContract.stopAt(migration, MigrationPhase.VERIFYING);
    target.run(
        "CREATE VIEW own_view AS TABLE sale",
        "CREATE TABLE diary (own_column mood)",
        "CREATE TABLE own_partition PARTITION OF sale DEFAULT",
        "CREATE POLICY own_policy ON sale USING (true)",
        "CREATE FUNCTION twice(text) RETURNS text LANGUAGE sql AS 'SELECT $1 || $1'");

    assertThat(migration.failure())
        .contains(
            "view own_view",
            "own_column",
            "own_partition",
            "own_policy",
            "another routine named public.twice");

    target.run(
        "DROP VIEW own_view",
        "DROP TABLE diary, own_partition",
        "DROP POLICY own_policy ON sale",
        "DROP FUNCTION twice(text)");
    migration.runCleanly();
    assertThat(target.all("sale")).containsExactly("1|low");
  }

  @Test
  void aSequenceOfNoColumnTakesTheSourcesNextValueInASchemaWithoutTables() {
    Db source =
        create(
            "CREATE SCHEMA numbers",
            "CREATE SEQUENCE numbers.invoice",
            "SELECT setval('numbers.invoice', 41)");
    Db target = create();

    Migrate.of(source, target).runCleanly();

    assertThat(target.rows("SELECT nextval('numbers.invoice')")).containsExactly("42");
  }
}
