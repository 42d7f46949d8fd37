package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static io.rowferry.workflows.stream.TransportType.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.workflows.stream.DeadLetters;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Changes that the replica refuses. */
@OnTransports(DIRECT)
class DeadLetterTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  @Tag("long")
  void aRefusedChangeBecomesADeadLetterAndAReplayUndoesNothingNewer(SourceServer replica)
      throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, replica)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, n int, body text)",
          "ALTER TABLE t ALTER body SET STORAGE EXTERNAL",
          "INSERT INTO t SELECT i, 0, repeat('z', 9000) FROM generate_series(1, 4) i",
          "CREATE TABLE loose(s text)",
          "ALTER TABLE loose REPLICA IDENTITY FULL");
      rig.replica.execute(
          "CREATE TABLE t(id int PRIMARY KEY, n int, body text, CONSTRAINT small CHECK (n < 10))",
          "CREATE TABLE loose(s varchar(3))");
      rig.start();
      rig.source.execute(
          "BEGIN",
          "UPDATE t SET n = 5 * id",
          "INSERT INTO t VALUES (5, 50, 'new'), (6, 6, 'new')",
          "INSERT INTO loose VALUES ('ok'), ('too long'), ('also long')",
          "COMMIT");
      rig.catchUp();

      assertThat(rig.replicated("SELECT id, n FROM t ORDER BY id"))
          .containsExactly("1|5", "2|0", "3|0", "4|0", "6|6");
      assertThat(rig.progress().deadLetters()).isEqualTo(6);
      assertThat(rig.storedDeadLetters())
          .hasSize(6)
          .anySatisfy(
              message -> {
                assertThat(message.path("row").asText()).isEqualTo("id=5");
                assertThat(message.path("cause").asText()).contains("small");
                assertThat(message.at("/values/n").asText()).isEqualTo("50");
              });

      rig.stop();
      rig.start();
      rig.source.execute(
          "UPDATE t SET n = 2 WHERE id = 2",
          "DELETE FROM t WHERE id = 3",
          "UPDATE t SET n = 51 WHERE id = 5",
          "DELETE FROM loose WHERE s = 'also long'");
      rig.catchUp();
      assertThat(rig.commands().deadLetters(true).letters())
          .extracting(DeadLetters.Entry::row)
          .containsExactlyInAnyOrder("id=4", "id=5", "s=too long");

      rig.replica.execute(
          "ALTER TABLE t DROP CONSTRAINT small",
          replica == SourceServer.POSTGRES
              ? "ALTER TABLE loose ALTER s TYPE text"
              : "ALTER TABLE loose MODIFY s text");
      assertThat(rig.commands().deadLetters(true).count()).isZero();
      rig.assertEqual();
      assertThat(rig.replicated("SELECT id, n, length(body) FROM t ORDER BY id"))
          .containsExactly("1|5|9000", "2|2|9000", "4|20|9000", "5|51|3", "6|6|3");
      assertThat(rig.progress().deadLetters()).isZero();
    }
  }

  @Test
  void aRefusalThatEndsWithinTheRetriesLeavesNoDeadLetterAndNoHalfTransaction() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY)", "CREATE TABLE u(id int PRIMARY KEY)");
      rig.replica.execute("CREATE TABLE u(id int PRIMARY KEY CONSTRAINT small CHECK (id < 10))");
      rig.part("replica").put("retries", 10_000);
      rig.start();
      rig.source.execute(
          "BEGIN",
          "INSERT INTO t SELECT generate_series(1, 30000)",
          "INSERT INTO u VALUES (10)",
          "COMMIT");
      rig.await(
          () -> rig.progress().waitingFor().toString().matches(".*try (?!1 )\\d+ of 10001.*"));
      assertThat(rig.replicated("SELECT count(*) FROM t")).containsExactly("0");
      assertThat(rig.progress().lagMillis()).isPositive();

      rig.replica.execute("ALTER TABLE u DROP CONSTRAINT small");
      rig.assertEqual();
      assertThat(rig.storedDeadLetters()).isEmpty();
      assertThat(rig.progress().waitingFor()).isEmpty();
    }
  }

  @Test
  @OnTransports({KAFKA, DIRECT})
  void aKeyThatOnlyTheReplicaTakesForAnotherDisplacesNoRow() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.MYSQL)) {
      rig.source.execute(
          "CREATE TABLE t(k varchar(9) PRIMARY KEY)", "INSERT INTO t VALUES ('a'), ('b')");
      rig.replica.execute("CREATE TABLE t(k varchar(9) COLLATE utf8mb4_0900_ai_ci PRIMARY KEY)");
      rig.start();

      rig.source.execute("INSERT INTO t VALUES ('A')");
      rig.await(() -> rig.progress().deadLetters() == 1);
      rig.source.execute("DELETE FROM t WHERE k IN ('A', 'b')");

      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM t")).containsExactly("a");
    }
  }
}
