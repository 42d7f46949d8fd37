package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A sink's sequences never hand out a number that the source has used. */
class SequencesTest {
  private static final String ADD = "INSERT INTO t(n) VALUES (9)";

  @ParameterizedTest
  @CsvSource({
    "POSTGRES, POSTGRES",
    "MYSQL, MYSQL",
    "MARIADB, MARIADB",
    "SQLITE, SQLITE",
    "MYSQL, POSTGRES",
    "SQLITE, MYSQL"
  })
  void theNumbersOfDeletedRowsAreNotUsedAgain(SqlEngine from, SqlEngine to) {
    Db source = withDeletedRows(from);
    Db sink = from == to ? to.create() : to.create(table(to));

    assertThat(Copy.of(source, sink, "t").run().warnings()).isEmpty();

    assertThat(sink.run(ADD).all("t")).containsExactly("1|1", "4|9");
  }

  @Test
  void aKeyAboveThePositionAndASinkThatIsAheadBothWin() {
    Db source = withDeletedRows(SqlEngine.POSTGRES).run("INSERT INTO t VALUES (50, 2)");
    Db sink = SqlEngine.POSTGRES.create();
    Copy copy = Copy.of(source, sink, "t");

    copy.run();
    assertThat(sink.rows("SELECT nextval('t_id_seq')")).containsExactly("51");
    copy.run();
    assertThat(sink.rows("SELECT nextval('t_id_seq')")).containsExactly("52");
  }

  @Test
  void aRepairMovesThemToo() {
    Db source = withDeletedRows(SqlEngine.POSTGRES);
    Db sink = SqlEngine.POSTGRES.create(table(SqlEngine.POSTGRES));

    Copy.of(source, sink, "t").with("repair", true).verify();

    assertThat(sink.run(ADD).all("t")).containsExactly("1|1", "4|9");
  }

  @Test
  void sequencesThatNoColumnOwnsAreCreatedAndMoved() {
    Db source =
        SqlEngine.POSTGRES.create(
            "CREATE SEQUENCE called",
            "CREATE SEQUENCE \"Free\" INCREMENT -10",
            "CREATE SEQUENCE restarted",
            "CREATE TABLE t(id text DEFAULT 'no-' || nextval('called') PRIMARY KEY, n int)",
            "INSERT INTO t(n) VALUES (1)",
            "SELECT setval('\"Free\"', -500), setval('restarted', 70, false)");
    Db one = SqlEngine.POSTGRES.create("CREATE SEQUENCE restarted");
    Db all = SqlEngine.POSTGRES.create();

    assertThat(Copy.of(source, one, "t").run().warnings()).isEmpty();
    assertThat(Copy.of(source, all).with("source.tables", List.of("*")).run().warnings()).isEmpty();

    for (Db sink : List.of(one, all)) {
      assertThat(sink.run(ADD).all("t")).containsExactly("no-1|1", "no-2|9");
      assertThat(sink.rows("SELECT nextval('restarted')")).containsExactly("70");
    }
    assertThat(all.rows("SELECT nextval('\"Free\"')")).containsExactly("-510");
    assertThat(one.rows("SELECT to_regclass('\"Free\"')")).containsExactly("<null>");
  }

  @Test
  void aSequenceOfTheSameNameIsMovedAcrossEngines() {
    Db source =
        SqlEngine.POSTGRES.create(
            "CREATE TABLE t(n int)",
            "CREATE SEQUENCE s",
            "CREATE SEQUENCE lacking",
            "SELECT setval('s', 41)");
    Db sink = SqlEngine.MARIADB.create("CREATE SEQUENCE s NOCACHE");

    assertThat(Copy.of(source, sink).with("source.tables", List.of("*")).run().warnings())
        .containsExactly("[schema] Not carried over: sequence public.lacking.");
    assertThat(sink.rows("SELECT nextval(s)")).containsExactly("42");

    Copy.of(/* source= */ sink, /* sink= */ source, "t").run();
    assertThat(source.rows("SELECT nextval('s')")).containsExactly("43");
  }

  @Test
  void anAccountThatMayNotMoveASequenceIsRefusedAndOneThatMayNotReadItIsTold() {
    Db source = withDeletedRows(SqlEngine.POSTGRES);
    Db sink = SqlEngine.POSTGRES.create(table(SqlEngine.POSTGRES));
    String user = "numbers_" + sink.database().name();
    sink.run(
        "CREATE USER " + user + " PASSWORD 'p'",
        "GRANT ALL ON t TO " + user,
        "GRANT CREATE ON SCHEMA public TO " + user,
        "GRANT USAGE ON t_id_seq TO " + user);
    source.run("GRANT SELECT ON t TO " + user);
    Copy copy = Copy.of(source, sink.as(user, "p"), "t");

    assertThat(copy.failure()).contains("may not move sequence public.t_id_seq");
    assertThat(sink.all("t")).isEmpty();
    copy.with("sink.keepSequences", true).run();
    assertThat(sink.rows("SELECT is_called FROM t_id_seq")).containsExactly("f");

    assertThat(Copy.of(source.as(user, "p"), sink, "t").run().warnings())
        .anyMatch(text -> text.contains("may not read the source's sequence public.t_id_seq"));
    assertThat(sink.run(ADD).all("t")).containsExactly("1|1", "2|9");
  }

  @Test
  void aCounterThatCannotBeMovedFailsTheRunUntilItCan() {
    Db sink = SqlEngine.MYSQL.create(table(SqlEngine.MYSQL));
    String user = "numbers_" + sink.database().name();
    sink.run(
        "CREATE USER " + user + " IDENTIFIED BY 'p'",
        "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP ON * TO " + user);
    Copy copy = Copy.of(withDeletedRows(SqlEngine.POSTGRES), sink.as(user, "p"), "t");

    assertThat(copy.failure()).contains("may hand out used numbers", "ALTER");
    sink.run("GRANT ALTER ON * TO " + user);
    copy.with("resume", true).run();

    assertThat(sink.run(ADD).all("t")).containsExactly("1|1", "4|9");
  }

  private static Db withDeletedRows(SqlEngine engine) {
    return engine.create(
        table(engine), "INSERT INTO t(n) VALUES (1),(2),(3)", "DELETE FROM t WHERE id > 1");
  }

  private static String table(SqlEngine engine) {
    return "CREATE TABLE t(id %s, n int)"
        .formatted(
            engine == SqlEngine.POSTGRES
                ? "serial PRIMARY KEY"
                : engine == SqlEngine.SQLITE ? "{identity} AUTOINCREMENT" : "{identity}");
  }
}
