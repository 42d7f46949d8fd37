package io.rowferry.integration;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import org.junit.jupiter.api.Test;

/** A ledger on this host is a SQLite file, which PostgreSQL's own module cannot open. */
class LocalLedgerRepairTest {
  private final Db sink = POSTGRES.create();

  @Test
  void anAccountThatMayNotCreateTheLedgerRepairsThroughAStagingSchema() {
    String role = "guest_" + sink.database().name();
    String table = "CREATE TABLE t (id int PRIMARY KEY, v int)";
    Db source = POSTGRES.create(table, "INSERT INTO t VALUES (1, 1), (2, 2)");
    sink.run(
        table,
        "INSERT INTO t VALUES (1, 0), (3, 3)",
        "REVOKE CREATE ON SCHEMA public FROM PUBLIC",
        "CREATE ROLE " + role + " LOGIN PASSWORD 'secret'",
        "GRANT SELECT, INSERT, UPDATE, DELETE ON t TO " + role,
        "CREATE SCHEMA scratch AUTHORIZATION " + role);
    Copy copy = Copy.of(source, sink.as(role, "secret"), "t").with("repair", true);

    assertThatThrownBy(copy::verify).hasMessageContaining("--sink-staging-schema");
    assertThat(sink.all("t")).containsExactly("1|0", "3|3");

    assertThat(copy.with("sink.stagingSchema", "scratch").verify().repair().warnings())
        .singleElement()
        .asString()
        .contains("the ledger is on this host");
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(sink.tables()).containsExactly("t");

    sink.run("CREATE TABLE rowferry_ledger (scope text, kind text, name text, content text)");
    assertThat(copy.failure()).contains("Grant the account", "rowferry_ledger");
  }
}
