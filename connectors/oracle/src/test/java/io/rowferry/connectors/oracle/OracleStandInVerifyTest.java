package io.rowferry.connectors.oracle;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;
import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.oracle.OracleTestDialect.ORACLE_STAND_IN;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;

import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.RepairContract;
import java.util.List;
import org.junit.jupiter.api.Tag;

@Tag("long")
class OracleStandInVerifyTest extends RepairContract {
  @Override
  public TestDialect dialect() {
    return ORACLE_STAND_IN;
  }

  @Override
  public List<TestDialect> sourcesInLongProfile() {
    return List.of(MYSQL, MARIADB, SQLITE);
  }
}
