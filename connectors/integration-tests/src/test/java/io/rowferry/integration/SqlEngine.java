package io.rowferry.integration;

import io.rowferry.connectors.mysql.MySqlTestDialect;
import io.rowferry.connectors.sqlite.SqliteTestDialect;
import io.rowferry.servers.Database;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.PostgresTestDialect;
import io.rowferry.testkit.TestDialect;

/** The SQL engines on which these tests run, as an enum for parameterized tests. */
enum SqlEngine {
  POSTGRES(PostgresTestDialect.POSTGRES),
  MYSQL(MySqlTestDialect.MYSQL),
  MARIADB(MySqlTestDialect.MARIADB),
  SQLITE(SqliteTestDialect.SQLITE);

  @SuppressWarnings("ImmutableEnumChecker") // Each dialect is itself an enum constant.
  private final TestDialect dialect;

  SqlEngine(TestDialect dialect) {
    this.dialect = dialect;
  }

  /** Creates an empty database on the shared server, and runs the statements in it. */
  Db create(String... statements) {
    return dialect.create(statements);
  }

  /** Wraps a database that the test has created itself. */
  Db on(Database database) {
    return new Db(dialect, database);
  }
}
