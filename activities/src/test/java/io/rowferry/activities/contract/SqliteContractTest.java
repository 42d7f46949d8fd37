package io.rowferry.activities.contract;

import io.rowferry.activities.testing.Db;
import org.junit.jupiter.api.Tag;

@Tag("long")
class SqliteContractTest implements Contract {
  @Override
  public Db.Flavor flavor() {
    return Db.Flavor.SQLITE;
  }
}
