package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.MigrationContract;
import io.rowferry.workflows.migration.MigrationPhase;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MySqlMigrationStepsTest implements MigrationContract {
  @Override
  public TestDialect dialect() {
    return MYSQL;
  }

  /** The ledger is put into the state that a crash between a statement and its record leaves. */
  @ParameterizedTest
  @EnumSource(
      value = MySqlTestDialect.class,
      names = {"MYSQL", "MARIADB"})
  void statementsThatCommittedWithoutTheirRecordsAreNotTakenForFailures(TestDialect server) {
    Db target = server.create();
    Migrate migration = Migrate.of(shop(), target);
    String forget =
        "UPDATE rowferry_ledger SET content = replace(content, 'DONE', 'STARTED') WHERE kind = 'step'";
    MigrationContract.stopAt(migration, MigrationPhase.LOADING);
    target.run(forget);
    MigrationContract.stopAt(migration, MigrationPhase.VERIFYING);
    target.run(forget + " AND name NOT LIKE 'BEFORE%'");

    migration.runCleanly();

    assertThat(target.all("child")).isEqualTo(CHILDREN);
    assertThat(target.parents("child")).containsExactly("parent");
  }
}
