package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;

import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.ShortFormInCi;
import io.rowferry.testkit.contract.SqlStoreContract;

@ShortFormInCi
class MariaDbContractTest implements SqlStoreContract, CrossEngineContract {
  @Override
  public TestDialect dialect() {
    return MARIADB;
  }
}
