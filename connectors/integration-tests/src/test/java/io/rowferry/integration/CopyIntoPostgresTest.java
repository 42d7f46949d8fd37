package io.rowferry.integration;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;

import io.rowferry.connectors.mysql.CrossEngineContract;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.CrossEngineOnly;
import io.rowferry.testkit.contract.SqlStoreContract;
import io.rowferry.testkit.contract.SqlStoreUnderTest;
import java.util.List;

/** PostgreSQL's contract, with the sources that its own module cannot depend on. */
@CrossEngineOnly
class CopyIntoPostgresTest implements SqlStoreContract, CrossEngineContract {
  @Override
  public TestDialect dialect() {
    return POSTGRES;
  }

  @Override
  public List<TestDialect> sources() {
    return SqlStoreUnderTest.withLongProfile(List.of(MYSQL), List.of(SQLITE));
  }

  @Override
  public TestDialect otherEngine() {
    return MYSQL;
  }
}
