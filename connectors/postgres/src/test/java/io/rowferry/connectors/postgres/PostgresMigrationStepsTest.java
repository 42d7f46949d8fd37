package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.MigrationContract;
import org.junit.jupiter.api.Test;

class PostgresMigrationStepsTest implements MigrationContract {
  @Override
  public TestDialect dialect() {
    return POSTGRES;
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
