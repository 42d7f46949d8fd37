package io.rowferry.connectors.mongodb;

import io.rowferry.testkit.TestStore;
import io.rowferry.testkit.contract.RoundTripContract;
import io.rowferry.testkit.contract.ShortFormInCi;

@ShortFormInCi
class MongoContractTest implements RoundTripContract {
  @Override
  public TestStore create() {
    return MongoDb.create();
  }

  @Override
  public boolean merges() {
    return true;
  }
}
