package io.rowferry.connectors.oracle;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;
import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.oracle.OracleTestDialect.ORACLE;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;

import io.rowferry.testkit.NeedsServer;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.RepairContract;
import java.util.List;

@NeedsServer(OracleTestDialect.VARIABLE)
class OracleVerifyTest extends RepairContract {
  @Override
  public TestDialect dialect() {
    return ORACLE;
  }

  @Override
  public List<TestDialect> sourcesInLongProfile() {
    return List.of(MYSQL, MARIADB, SQLITE);
  }
}
