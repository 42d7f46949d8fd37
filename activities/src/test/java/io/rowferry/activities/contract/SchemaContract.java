package io.rowferry.activities.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.testing.Copy;
import io.rowferry.activities.testing.Db;
import io.rowferry.activities.testing.OnEveryRoute;
import io.rowferry.activities.testing.Route;
import io.rowferry.workflows.job.Mode;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Names, and the tables that a copy creates or widens. */
interface SchemaContract extends Subject {
  @OnEveryRoute
  default void f14OddNamesWorkInEveryMode(Route route) {
    // No name in Oracle can hold a double quote.
    String odd = isOracle() ? "\"a b.c\"" : "\"a b\"\"c\"";
    Db source =
        route
            .from()
            .create()
            .run(
                "CREATE TABLE \"Mix'd ?%\"(\"Id\" int PRIMARY KEY, \"order\" text, "
                    + odd
                    + " text, \"ü`?'\\\" text)",
                "INSERT INTO \"Mix'd ?%\" VALUES (1,'p','q','r'),(2,'s','t','u')");
    for (Mode mode : Mode.values()) {
      Db sink = route.to().create();
      Copy copy = Copy.of(source, sink, "Mix'd ?%").with("mode", mode).with("chunkRows", 1);
      copy.run();
      sink.run(
          mode == Mode.APPEND
              ? "DELETE FROM \"Mix'd ?%\""
              : "UPDATE \"Mix'd ?%\" SET \"order\" = 'old'");
      copy.run();
      assertThat(sink.rows("SELECT \"Id\", \"order\", " + odd + ", \"ü`?'\\\" FROM \"Mix'd ?%\""))
          .as("%s", mode)
          .containsExactly("1|p|q|r", "2|s|t|u");
    }
  }

  @Test
  default void f15LongNamesNeverCollide() {
    String stem = "c".repeat(63);
    Db source =
        mysql(
            "CREATE TABLE t(" + stem + "1 int, " + stem + "2 int)", "INSERT INTO t VALUES (10,20)");
    Db sink = create();
    if (isPostgres()) {
      assertThat(Copy.of(source, sink, "t").failure()).contains(stem + "1", "63 bytes");
      assertThat(sink.tables()).isEmpty();
    } else {
      Copy.of(source, sink, "t").run();
      assertThat(sink.rows("SELECT " + stem + "1, " + stem + "2 FROM t")).containsExactly("10|20");
    }
    Copy atomic =
        Copy.of(
                postgres(
                    "CREATE TABLE " + stem + "(id int PRIMARY KEY, v int UNIQUE)",
                    "INSERT INTO " + stem + " VALUES (1,2)"),
                sink,
                stem)
            .with("mode", "complete-atomic");
    assertThat(atomic.run().warnings()).isEmpty();
    atomic.run();
    assertThat(sink.all(stem)).containsExactly("1|2");
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  default void f16GeneratedAndIdentityColumnsKeepTheSourcesValues() {
    String rest = ", q int, dbl int GENERATED ALWAYS AS (q*2) STORED)";
    Db source =
        postgres(
            "CREATE TABLE t(id int GENERATED ALWAYS AS IDENTITY (START 7) PRIMARY KEY" + rest,
            "INSERT INTO t(q) VALUES (4)");
    for (Db sink : List.of(create(), create("CREATE TABLE t(id {identity}" + rest))) {
      source.run("UPDATE t SET q = 4");
      Copy.of(source, sink, "t").run();
      assertThat(sink.all("t")).containsExactly("7|4|8");
      source.run("UPDATE t SET q = 5");
      Copy.of(source, sink, "t").with("mode", "incremental").run();
      assertThat(sink.all("t")).containsExactly("7|5|10");
    }
  }

  @OnEveryRoute
  default void aCreatedTableHasItsKeysIndexesAndNullability(Route route) {
    Db source =
        route
            .from()
            .create()
            .run(
                "CREATE TABLE t(id int PRIMARY KEY, code varchar(9) NOT NULL UNIQUE, v int)",
                "CREATE INDEX by_v ON t(v)",
                "INSERT INTO t VALUES (1,'a',NULL)");
    Db sink = route.to().create();
    assertThat(Copy.of(source, sink, "t").run().warnings()).isEmpty();
    assertThat(sink.indexes("t")).hasSize(2).anyMatch(name -> name.endsWith("by_v"));
    for (String broken : List.of("(1,'b',1)", "(2,'a',1)", "(2,NULL,1)")) {
      assertThatThrownBy(() -> sink.run("INSERT INTO t VALUES " + broken))
          .as(broken)
          .hasCauseInstanceOf(SQLException.class);
    }
    assertThat(sink.all("t")).containsExactly("1|a|<null>");
  }

  @Test
  default void aLikeEngineGetsDefaultsChecksAndIdentityAndAnotherIsToldWhatItLacks() {
    Db source =
        create(
            "CREATE TABLE t(id {identity}, s varchar(9) DEFAULT 'dflt', n int CHECK (n > 0))",
            "INSERT INTO t(n) VALUES (1),(2)");
    Db sink = create();
    assertThat(Copy.of(source, sink, "t").run().warnings()).isEmpty();
    sink.run("INSERT INTO t(n) VALUES (9)");
    assertThat(sink.all("t")).containsExactly("1|dflt|1", "2|dflt|2", "3|dflt|9");
    assertThatThrownBy(() -> sink.run("INSERT INTO t(n) VALUES (0)"))
        .hasCauseInstanceOf(SQLException.class);
    assertThat(Copy.of(source, isPostgres() ? mysql() : postgres(), "t").run().warnings())
        .map(source::withSmallNames)
        .singleElement()
        .asString()
        .contains("Not carried over", "the default of s", "constraint");
  }

  @Test
  default void aSequenceTakesTheSourcesPosition() {
    Db source =
        postgres(
            "CREATE TABLE t(id serial PRIMARY KEY, n int)",
            "INSERT INTO t(n) VALUES (1),(2),(3)",
            "DELETE FROM t WHERE id > 1");
    Db sink =
        create(
            flavor() == Db.Flavor.SQLITE
                ? "CREATE TABLE t(id {identity} AUTOINCREMENT, n int)"
                : "CREATE TABLE t(id {identity}, n int)");
    Copy.of(source, sink, "t").run();
    assertThat(sink.run("INSERT INTO t(n) VALUES (9)").all("t")).containsExactly("1|1", "4|9");
  }

  @Test
  default void sequencesMovePastTheCopiedKeys() {
    Db source =
        postgres("CREATE TABLE t(id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (0,0),(41,1)");
    for (Mode mode : Mode.values()) {
      Db sink = create("CREATE TABLE t(id {identity}, n int)");
      Copy.of(source, sink, "t").with("mode", mode).run();
      assertThat(
              sink.run("INSERT INTO t(n) VALUES (2)")
                  .rows("SELECT n, CASE WHEN id > 41 THEN 99 ELSE id END FROM t"))
          .as("%s", mode)
          .containsExactly("0|0", "1|41", "2|99");
    }
  }

  @OnEveryRoute
  default void columnsMatchByNameAndANewOneIsAddedOnRequest(Route route) {
    Db source =
        route
            .from()
            .create()
            .run(
                "CREATE TABLE t(id int PRIMARY KEY, a int, b int, fresh varchar(9) NOT NULL)",
                "INSERT INTO t VALUES (1,2,3,'x')");
    for (Mode mode : List.of(Mode.COMPLETE, Mode.INCREMENTAL)) {
      Db sink =
          route
              .to()
              .create()
              .run(
                  "CREATE TABLE t(\"B\" int, own int DEFAULT 8, a int, id int PRIMARY KEY)",
                  "INSERT INTO t VALUES (0,8,0,1)");
      Copy copy = Copy.of(source, sink, "t").with("mode", mode);
      assertThat(copy.failure()).contains("fresh", "--sink-add-columns");
      assertThat(copy.with("sink.addColumns", true).run().warnings())
          .anyMatch(warning -> warning.contains("fresh"));
      assertThat(sink.all("t")).containsExactly("3|8|2|1|x");
    }
  }
}
