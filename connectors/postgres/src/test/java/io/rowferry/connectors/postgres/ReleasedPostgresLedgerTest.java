package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;

import io.rowferry.testkit.contract.ReleasedSqlLedgerContract;

/** The run in complete mode was killed, and so left its table without an index. */
class ReleasedPostgresLedgerTest extends ReleasedSqlLedgerContract {
  ReleasedPostgresLedgerTest() {
    super("postgres", POSTGRES);
  }

  @Override
  protected boolean keylessStartsOver() {
    return true;
  }
}
