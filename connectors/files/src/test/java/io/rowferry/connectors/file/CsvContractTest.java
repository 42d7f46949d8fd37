package io.rowferry.connectors.file;

import io.rowferry.testkit.TestStore;
import io.rowferry.testkit.contract.RoundTripContract;

class CsvContractTest implements RoundTripContract {
  @Override
  public TestStore create() {
    return TestFolder.create();
  }

  @Override
  public boolean merges() {
    return false;
  }
}
