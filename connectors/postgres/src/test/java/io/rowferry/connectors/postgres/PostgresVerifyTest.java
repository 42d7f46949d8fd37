package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.RepairContract;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

class PostgresVerifyTest extends RepairContract {
  @Override
  public TestDialect dialect() {
    return POSTGRES;
  }

  @Test
  void theServersOwnSumsSeeUsersTypesAndValuesThatChangedRows() {
    String[] schema = {
      "CREATE TYPE mood AS ENUM ('lo', 'hi')",
      "CREATE DOMAIN code AS bpchar",
      "CREATE TABLE t (id int PRIMARY KEY, m mood, c code, bytes int)",
      "INSERT INTO t VALUES (1, 'lo', 'a', 1), (2, 'hi', 'b', 2)"
    };
    Db source = create(schema);
    sink.run(schema);
    Copy copy = Copy.of(source, sink, "t");
    assertThat(differences(copy.verify())).isEmpty();

    sink.run("UPDATE t SET bytes = 3 - bytes");
    assertThat(differences(copy.verify()))
        .containsExactlyInAnyOrder("t CHANGED id=1 [bytes]", "t CHANGED id=2 [bytes]");

    sink.run("UPDATE t SET bytes = id, m = 'hi', c = CASE id WHEN 2 THEN 'b ' ELSE c END");
    assertThat(differences(copy.verify()))
        .containsExactlyInAnyOrder("t CHANGED id=1 [m]", "t CHANGED id=2 [c]");
  }

  @Test
  void betweenIdenticalTypesEvenTheScaleOfANumberCounts() {
    Db source =
        create("CREATE TABLE t (id int PRIMARY KEY, n numeric)", "INSERT INTO t VALUES (1, 5.10)");
    sink.run(
        "CREATE TABLE t (id int PRIMARY KEY, n numeric)",
        "INSERT INTO t VALUES (1, 5.1)",
        "CREATE TABLE child () INHERITS (t)",
        "INSERT INTO child VALUES (2, 0)");

    assertThat(differences(Copy.of(source, sink, "t").verify()))
        .containsExactly("t CHANGED id=1 [n]");
  }

  @Test
  void anOwnerWhoCannotSuppressForeignKeysRepairsParentsAndChildrenTogether() {
    String role = "mender_" + sink.database().name();
    String[] schema = {
      "CREATE TABLE parent (id serial PRIMARY KEY)",
      "CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES parent ON DELETE CASCADE)"
    };
    Db source =
        create(schema)
            .run("INSERT INTO parent VALUES (5)", "INSERT INTO child VALUES (1, 5), (2, 5)");
    Db owner =
        sink.run(
                "CREATE ROLE " + role + " LOGIN PASSWORD 'secret'",
                "GRANT ALL ON SCHEMA public TO " + role)
            .as(role, "secret");
    owner.run(schema).run("INSERT INTO parent VALUES (2)", "INSERT INTO child VALUES (1, 2)");

    assertThat(repaired(Copy.of(source, owner).with("source.tables", List.of("*"))))
        .containsExactly(2L, 1L, 1L);
    assertThat(sink.all("child")).containsExactly("1|5", "2|5");
    assertThat(sink.parents("child")).containsExactly("parent");
    assertThat(sink.rows("SELECT nextval('parent_id_seq')")).containsExactly("6");
  }

  @Test
  void aHandedSnapshotHoldsForTheCopyItsVerificationAndARepair() throws SQLException {
    Db source = create("CREATE TABLE t (id int PRIMARY KEY)").fill("t", 100, "n");
    List<String> before = source.all("t");
    Copy copy = Copy.of(source, sink, "t").with("chunkRows", 40).with("requireSnapshot", true);
    try (Connection owner = source.connect();
        Statement statement = owner.createStatement()) {
      statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ");
      try (ResultSet exported = statement.executeQuery("SELECT pg_export_snapshot()")) {
        exported.next();
        copy.with("source.snapshot", exported.getString(1));
      }
      source.run("UPDATE t SET id = -id WHERE id % 2 = 0");

      assertThat(copy.with("verify", true).run().verification().equal()).isTrue();
      sink.run("DELETE FROM t WHERE id = 2");
      assertThat(repaired(copy)).containsExactly(1L, 0L, 0L);
      statement.execute("ROLLBACK");
    }
    assertThat(sink.all("t")).isEqualTo(before);
    assertThatThrownBy(copy::verify).hasMessageContaining("its owner must keep it open");
  }

  @Test
  void aRuleThatCannotBeSuppressedIsNamedAndFailsTheRunIfItDiscardsARow() {
    String role = "ruled_" + sink.database().name();
    String table = "CREATE TABLE t (id int PRIMARY KEY)";
    Db source = create(table, "INSERT INTO t VALUES (1), (2)");
    Db owner =
        sink.run(
                "CREATE ROLE " + role + " LOGIN PASSWORD 'secret'",
                "GRANT ALL ON SCHEMA public TO " + role)
            .as(role, "secret")
            .run(table, "CREATE RULE skip AS ON INSERT TO t WHERE NEW.id = 2 DO INSTEAD NOTHING");

    Copy ruled = Copy.of(source, owner, "t").with("mode", "complete-atomic");
    assertThat(ruled.plan().warnings())
        .singleElement()
        .asString()
        .contains("may change the rows: rule skip");
    assertThat(ruled.failure()).contains("discarded some of the new rows");
    assertThat(sink.all("t")).isEmpty();
    assertThat(Copy.of(source, sink, "t").with("mode", "complete-atomic").run().warnings())
        .isEmpty();
    assertThat(sink.all("t")).containsExactly("1", "2");
  }
}
