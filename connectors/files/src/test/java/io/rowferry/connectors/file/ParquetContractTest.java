package io.rowferry.connectors.file;

import io.rowferry.testkit.TestStore;
import io.rowferry.testkit.contract.RoundTripContract;
import io.rowferry.testkit.contract.ShortFormInCi;

@ShortFormInCi
class ParquetContractTest implements RoundTripContract {
  @Override
  public TestStore create() {
    return TestFolder.create().format("parquet");
  }

  @Override
  public boolean merges() {
    return false;
  }
}
