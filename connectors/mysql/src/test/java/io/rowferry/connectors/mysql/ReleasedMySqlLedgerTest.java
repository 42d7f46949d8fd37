package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;

import io.rowferry.testkit.contract.ReleasedSqlLedgerContract;

class ReleasedMySqlLedgerTest extends ReleasedSqlLedgerContract {
  ReleasedMySqlLedgerTest() {
    super("mysql", MYSQL);
  }
}
