package io.rowferry.connectors.oracle;

import static io.rowferry.connectors.oracle.OracleTestDialect.ORACLE;

import io.rowferry.connectors.mysql.CrossEngineContract;
import io.rowferry.testkit.NeedsServer;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.SqlStoreContract;

@NeedsServer(OracleTestDialect.VARIABLE)
class OracleContractTest implements SqlStoreContract, CrossEngineContract {
  @Override
  public TestDialect dialect() {
    return ORACLE;
  }
}
