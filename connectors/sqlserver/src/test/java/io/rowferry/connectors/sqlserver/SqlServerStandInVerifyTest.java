package io.rowferry.connectors.sqlserver;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;
import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.connectors.sqlserver.SqlServerTestDialect.SQLSERVER_STAND_IN;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.sqlserver.standin.TransactSqlGrammar;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.RepairContract;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;

@Tag("long")
class SqlServerStandInVerifyTest extends RepairContract {
  @Override
  public TestDialect dialect() {
    return SQLSERVER_STAND_IN;
  }

  @AfterAll
  static void everyStatementIsTransactSql() {
    assertThat(TransactSqlGrammar.faultyStatements()).isEmpty();
  }

  @Override
  public List<TestDialect> sourcesInLongProfile() {
    return List.of(MYSQL, MARIADB, SQLITE);
  }
}
