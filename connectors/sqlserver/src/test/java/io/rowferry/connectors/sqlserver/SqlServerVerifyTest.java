package io.rowferry.connectors.sqlserver;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;
import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.connectors.sqlserver.SqlServerTestDialect.SQLSERVER;

import io.rowferry.testkit.NeedsServer;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.RepairContract;
import java.util.List;

@NeedsServer(SqlServerTestDialect.VARIABLE)
class SqlServerVerifyTest extends RepairContract {

  @Override
  public TestDialect dialect() {
    return SQLSERVER;
  }

  @Override
  public List<TestDialect> sourcesInLongProfile() {
    return List.of(MYSQL, MARIADB, SQLITE);
  }
}
