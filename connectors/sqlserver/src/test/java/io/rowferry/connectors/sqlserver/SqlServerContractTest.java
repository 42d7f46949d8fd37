package io.rowferry.connectors.sqlserver;

import static io.rowferry.connectors.sqlserver.SqlServerTestDialect.SQLSERVER;

import io.rowferry.connectors.mysql.CrossEngineContract;
import io.rowferry.testkit.NeedsServer;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.SqlStoreContract;

@NeedsServer(SqlServerTestDialect.VARIABLE)
class SqlServerContractTest
    implements SqlStoreContract,
        CrossEngineContract,
        SqlServerTypesContract,
        SqlServerSchemaContract,
        SqlServerSessionContract {
  @Override
  public TestDialect dialect() {
    return SQLSERVER;
  }
}
