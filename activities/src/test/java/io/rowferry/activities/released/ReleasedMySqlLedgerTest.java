package io.rowferry.activities.released;

import io.rowferry.activities.testing.Db;

class ReleasedMySqlLedgerTest extends ReleasedSqlLedgerContract {
  ReleasedMySqlLedgerTest() {
    super("mysql", Db.Flavor.MYSQL);
  }
}
