package io.rowferry.integration;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;

import io.rowferry.connectors.mysql.CrossEngineContract;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.CrossEngineOnly;
import io.rowferry.testkit.contract.SqlStoreContract;
import java.util.List;
import org.junit.jupiter.api.Tag;

/** SQLite's contract, with the source that its own module cannot depend on. */
@CrossEngineOnly
@Tag("long")
class CopyIntoSqliteTest implements SqlStoreContract, CrossEngineContract {
  @Override
  public TestDialect dialect() {
    return SQLITE;
  }

  @Override
  public List<TestDialect> sources() {
    return List.of(MYSQL);
  }
}
