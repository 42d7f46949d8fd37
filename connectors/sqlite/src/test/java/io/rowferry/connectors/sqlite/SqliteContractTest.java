package io.rowferry.connectors.sqlite;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;

import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.ShortFormInCi;
import io.rowferry.testkit.contract.SqlStoreContract;
import java.util.List;

@ShortFormInCi
class SqliteContractTest implements SqlStoreContract {
  @Override
  public TestDialect dialect() {
    return SQLITE;
  }

  @Override
  public List<TestDialect> sourcesInLongProfile() {
    return List.of(SQLITE);
  }
}
