package io.rowferry.connectors.file;

import io.rowferry.testkit.TestStore;
import io.rowferry.testkit.contract.RoundTripContract;
import io.rowferry.testkit.contract.ShortFormInCi;

/** The files are compressed, because the contract for CSV already covers plain files. */
@ShortFormInCi
class JsonLinesContractTest implements RoundTripContract {
  @Override
  public TestStore create() {
    return TestFolder.create().format("jsonl").parameters("compression=gzip");
  }

  @Override
  public boolean merges() {
    return false;
  }
}
