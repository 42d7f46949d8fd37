package io.rowferry.connectors.duckdb;

import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.CrashContract;
import io.rowferry.testkit.contract.RepairContract;
import org.junit.jupiter.api.Tag;

/** Crashes, verification and repair with the default settings, where new tables get no keys. */
@Tag("long")
class DuckDbWithoutKeysTest extends RepairContract implements CrashContract {
  @Override
  public TestDialect dialect() {
    return DuckDbTestDialect.DUCKDB;
  }
}
