package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;

import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.SqlStoreContract;

class MySqlContractTest implements SqlStoreContract, CrossEngineContract {
  @Override
  public TestDialect dialect() {
    return MYSQL;
  }
}
