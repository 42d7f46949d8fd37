package io.rowferry.activities.contract;

import io.rowferry.activities.testing.MongoDb;
import io.rowferry.activities.testing.Place;
import org.junit.jupiter.api.Tag;

@Tag("long")
class MongoContractTest implements RoundTripContract {
  @Override
  public Place create() {
    return MongoDb.create();
  }

  @Override
  public boolean merges() {
    return true;
  }
}
