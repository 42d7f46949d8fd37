package io.rowferry.connectors.file.s3;

import io.rowferry.testkit.TestStore;
import io.rowferry.testkit.contract.RoundTripContract;
import io.rowferry.testkit.contract.ShortFormInCi;

@ShortFormInCi
class S3ContractTest implements RoundTripContract {
  @Override
  public TestStore create() {
    return new TestBucket().at("out/");
  }

  @Override
  public boolean merges() {
    return false;
  }
}
