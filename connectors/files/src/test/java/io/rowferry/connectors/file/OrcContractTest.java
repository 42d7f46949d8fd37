package io.rowferry.connectors.file;

import io.rowferry.testkit.TestStore;
import io.rowferry.testkit.contract.RoundTripContract;
import io.rowferry.testkit.contract.ShortFormInCi;

@ShortFormInCi
class OrcContractTest implements RoundTripContract {
  @Override
  public TestStore create() {
    return TestFolder.create().format("orc");
  }

  @Override
  public boolean merges() {
    return false;
  }
}
