package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;

import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.SqlStoreContract;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MariaDbContractTest implements SqlStoreContract, CrossEngineContract {
  @Override
  public TestDialect dialect() {
    return MARIADB;
  }
}
