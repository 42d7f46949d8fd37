package io.rowferry.connectors.oracle;

import static io.rowferry.connectors.oracle.OracleTestDialect.ORACLE_STAND_IN;

import io.rowferry.connectors.mysql.CrossEngineContract;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.ShortFormInCi;
import io.rowferry.testkit.contract.SqlStoreContract;
import java.util.List;

@ShortFormInCi
class OracleStandInContractTest implements SqlStoreContract, CrossEngineContract {
  @Override
  public TestDialect dialect() {
    return ORACLE_STAND_IN;
  }

  /** The stand-in is slow, so PostgreSQL is its only source. */
  @Override
  public List<TestDialect> sourcesInLongProfile() {
    return List.of();
  }
}
