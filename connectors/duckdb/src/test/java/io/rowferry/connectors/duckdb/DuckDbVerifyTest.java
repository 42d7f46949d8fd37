package io.rowferry.connectors.duckdb;

import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.RepairContract;
import io.rowferry.testkit.contract.ShortFormInCi;

@ShortFormInCi
class DuckDbVerifyTest extends RepairContract {
  @Override
  public TestDialect dialect() {
    return DuckDbTestDialect.DUCKDB;
  }
}
