package io.rowferry.integration;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;
import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.CrossEngineOnly;
import io.rowferry.testkit.contract.VerifyContract;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Verification of a SQLite sink, with the sources that its own module cannot depend on. */
@CrossEngineOnly
@Tag("long")
class VerifyInSqliteTest extends VerifyContract {
  @Override
  public TestDialect dialect() {
    return SQLITE;
  }

  @Override
  public List<TestDialect> sources() {
    return List.of(MYSQL, MARIADB);
  }

  @Test
  @Tag("cross-engine")
  void timesComeBackFromMySqlAsTheyWereWritten() {
    Db first =
        create(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, ts DATETIME)",
            "INSERT INTO t VALUES (1, '1962-02-18 00:00:00'), (2, '1973-08-29 00:00:00'), (3, '2024-05-06 07:08:09.12')");
    Db between = MYSQL.create();
    Copy.of(first, between, "t").run();
    Copy.of(between, sink, "t").run();

    assertThat(sink.all("t")).isEqualTo(first.all("t"));
    assertThat(differences(Copy.of(first, sink, "t").verify())).isEmpty();
  }
}
