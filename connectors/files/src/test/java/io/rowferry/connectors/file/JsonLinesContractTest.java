package io.rowferry.connectors.file;

import io.rowferry.testkit.TestStore;
import io.rowferry.testkit.contract.RoundTripContract;
import org.junit.jupiter.api.Tag;

/** Compressed, since the contract for CSV has the plain files. */
@Tag("long")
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
