package io.rowferry.activities.contract;

import io.rowferry.activities.testing.Db;
import io.rowferry.activities.testing.NeedsServer;
import io.rowferry.activities.testing.SqlServerDb;
import java.util.List;

@NeedsServer(SqlServerDb.VARIABLE)
class SqlServerVerifyTest extends RepairContract {
  static final List<String> TRIGGER =
      List.of(
          "CREATE TRIGGER audited ON people AFTER INSERT AS INSERT INTO audit SELECT id FROM inserted");

  SqlServerVerifyTest() {
    super(Db.Flavor.SQLSERVER);
  }

  @Override
  List<String> auditTrigger() {
    return TRIGGER;
  }
}
