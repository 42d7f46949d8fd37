package io.rowferry.activities.contract;

import io.rowferry.activities.testing.Db;
import io.rowferry.activities.testing.NeedsServer;
import io.rowferry.activities.testing.OracleDb;
import java.util.List;
import org.jspecify.annotations.Nullable;

@NeedsServer(OracleDb.VARIABLE)
class OracleVerifyTest extends RepairContract {
  OracleVerifyTest() {
    super(Db.Flavor.ORACLE);
  }

  @Override
  @Nullable List<String> auditTrigger() {
    return null;
  }
}
