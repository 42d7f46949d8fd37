package io.rowferry.connectors.duckdb;

import io.rowferry.testkit.TestDialect;
import org.junit.jupiter.api.Tag;

/** The same tests with {@code createKeys=true}. */
@Tag("long")
class DuckDbKeyedVerifyTest extends DuckDbVerifyTest {
  @Override
  public TestDialect dialect() {
    return DuckDbTestDialect.DUCKDB_WITH_KEYS;
  }
}
