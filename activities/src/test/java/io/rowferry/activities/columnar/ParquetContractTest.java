package io.rowferry.activities.columnar;

import io.rowferry.activities.contract.RoundTripContract;
import io.rowferry.activities.testing.Directory;
import io.rowferry.activities.testing.Place;
import org.junit.jupiter.api.Tag;

@Tag("long")
class ParquetContractTest implements RoundTripContract {
  @Override
  public Place create() {
    return Directory.create().format("parquet");
  }

  @Override
  public boolean merges() {
    return false;
  }
}
