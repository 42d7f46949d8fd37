package io.rowferry.activities.released;

import io.rowferry.activities.testing.Db;

/** The run in complete mode was killed, and so left its table without an index. */
class ReleasedPostgresLedgerTest extends ReleasedSqlLedgerContract {
  ReleasedPostgresLedgerTest() {
    super("postgres", Db.Flavor.POSTGRES);
  }

  @Override
  boolean keylessStartsOver() {
    return true;
  }
}
