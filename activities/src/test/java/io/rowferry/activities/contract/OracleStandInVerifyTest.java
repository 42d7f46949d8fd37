package io.rowferry.activities.contract;

import io.rowferry.activities.testing.Db;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;

@Tag("long")
class OracleStandInVerifyTest extends RepairContract {
  OracleStandInVerifyTest() {
    super(Db.Flavor.ORACLE_STAND_IN);
  }

  @Override
  @Nullable List<String> auditTrigger() {
    return null;
  }
}
