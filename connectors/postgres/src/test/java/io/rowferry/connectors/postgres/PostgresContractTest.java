package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;

import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.SqlStoreContract;

class PostgresContractTest implements SqlStoreContract {
  @Override
  public TestDialect dialect() {
    return POSTGRES;
  }
}
