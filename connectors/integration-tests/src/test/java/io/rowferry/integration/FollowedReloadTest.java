package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Following;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table that a live migration loads again keeps its old rows until the new ones replace them. */
class FollowedReloadTest {
  @Test
  void aFailedLoadLeavesTheOldRowsAndTheOldColumns() {
    try (FollowedPair pair = new FollowedPair("postgres", "postgres")) {
      pair.source.run(
          "CREATE TABLE t (id serial PRIMARY KEY, price numeric(5,2), word text, n int)",
          "CREATE TABLE child (id int PRIMARY KEY REFERENCES t ON DELETE CASCADE)",
          "CREATE FUNCTION grow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n := NEW.n + 1; RETURN NEW; END'",
          "CREATE TRIGGER grows BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION grow()",
          "INSERT INTO t VALUES (1, 1.25, 'one', 0), (2, 2.75, 'three', 0)",
          "INSERT INTO child VALUES (1)");
      Following following = pair.start().streaming();
      pair.target.run("ALTER TABLE t ADD CONSTRAINT mine CHECK (price < 200)");
      pair.source.run(
          "ALTER TABLE t ALTER price TYPE int USING price * 100, ALTER word TYPE int USING length(word)");
      assertThat(following.failure()).contains("mine");
      assertThat(pair.target.all("t")).containsExactly("1|1.25|one|1", "2|2.75|three|1");

      pair.stop();
      pair.target.run("ALTER TABLE t DROP CONSTRAINT mine");
      pair.start().streaming();
      pair.awaitFollowed("SELECT * FROM t ORDER BY id", "SELECT * FROM child");
      assertThat(pair.target.all("t")).containsExactly("1|125|3|1", "2|275|5|1");
      assertThat(pair.target.tables()).containsExactly("child", "rowferry_ledger", "t");
      pair.assertSameAsNewMigration();
    }
  }

  @Test
  void aRenamedTableKeepsItsOldCopyUntilTheNewOneIsLoaded() {
    try (FollowedPair pair = new FollowedPair("postgres", "postgres")) {
      pair.source.run(
          "CREATE DOMAIN amount AS int",
          "CREATE TABLE t (id serial PRIMARY KEY, no int GENERATED ALWAYS AS IDENTITY UNIQUE, n amount CHECK (n > 0))",
          "CREATE INDEX by_n ON t (n)",
          "CREATE TABLE child (id int PRIMARY KEY REFERENCES t)",
          "CREATE VIEW amounts AS SELECT n FROM t",
          "GRANT SELECT ON t TO PUBLIC",
          "INSERT INTO t (n) VALUES (1)",
          "INSERT INTO child VALUES (1)");
      pair.start().streaming();
      pair.stop();
      pair.target.run("ALTER DOMAIN amount ADD CONSTRAINT mine CHECK (VALUE < 10)");
      pair.source.run("ALTER TABLE t RENAME TO u", "INSERT INTO u (n) VALUES (20)");
      // The old table is then no longer followed, as when the applier sees the rename first.
      assertThat(pair.with("reload", "*").start().failure()).contains("mine");
      assertThat(pair.target.all("t")).containsExactly("1|1|1");
      assertThat(
              pair.target.rows(
                  "SELECT n FROM amounts WHERE has_table_privilege('public', 't', 'SELECT')"))
          .containsExactly("1");

      pair.stop();
      pair.target.run("ALTER DOMAIN amount DROP CONSTRAINT mine");
      pair.with("reload", List.of()).start().streaming();
      pair.awaitFollowed("SELECT * FROM u ORDER BY id", "SELECT * FROM amounts ORDER BY n");
      pair.assertSameAsNewMigration();
    }
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"mysql,mysql", "mariadb,postgres", "postgres,mariadb"})
  void soDoesOneOfAnotherEngine(String from, String to) {
    try (FollowedPair pair = new FollowedPair(from, to)) {
      pair.source.run(
          "CREATE TABLE t (id int PRIMARY KEY, n int, CONSTRAINT positive CHECK (n > 0))",
          "CREATE INDEX by_n ON t (n)",
          "CREATE TABLE child (id int PRIMARY KEY, CONSTRAINT owned FOREIGN KEY (id) REFERENCES t (id))",
          "INSERT INTO t VALUES (1, 1)");
      Following following = pair.start().streaming();
      pair.source.run("ALTER TABLE t RENAME TO u", "INSERT INTO u VALUES (2, 2)");
      following.until(
          () -> {
            if (pair.target.tables().contains("t")) {
              return false;
            }
            if (pair.target.all("u").isEmpty()) {
              throw new IllegalStateException("A reader saw neither table's rows.");
            }
            return true;
          });
      pair.awaitFollowed("SELECT * FROM u ORDER BY id");
      pair.assertSameAsNewMigration();
    }
  }

  @Tag("long")
  @Test
  void renamesOfPartitionedTablesAndOntoUsedNamesAreFollowed() {
    try (FollowedPair pair = new FollowedPair("postgres", "postgres")) {
      pair.source.run(
          "CREATE TABLE p (id int PRIMARY KEY, n int) PARTITION BY RANGE (id)",
          "CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (10)",
          "CREATE TABLE deep (id int) PARTITION BY LIST (id)",
          "CREATE TABLE branch PARTITION OF deep FOR VALUES IN (1) PARTITION BY LIST (id)",
          "CREATE TABLE leaf PARTITION OF branch FOR VALUES IN (1)",
          "ALTER TABLE deep REPLICA IDENTITY FULL",
          "ALTER TABLE branch REPLICA IDENTITY FULL",
          "ALTER TABLE leaf REPLICA IDENTITY FULL",
          "INSERT INTO deep VALUES (1)",
          "CREATE TABLE t (id serial PRIMARY KEY)",
          "CREATE TABLE next (id serial PRIMARY KEY)",
          "CREATE VIEW v AS TABLE t",
          "INSERT INTO p VALUES (1, 1)",
          "INSERT INTO t VALUES (1)",
          "INSERT INTO next VALUES (2)");
      pair.start().streaming();
      pair.stop();
      pair.source.run("DROP VIEW v", "ALTER TABLE t RENAME TO v", "ALTER TABLE next RENAME TO t");
      pair.start();
      pair.awaitFollowed("TABLE v", "TABLE t");
      pair.assertSameAsNewMigration();
      pair.source.run(
          "INSERT INTO p VALUES (2, 2); ALTER TABLE p RENAME TO q; INSERT INTO q VALUES (3, 3)");
      pair.awaitFollowed("TABLE q ORDER BY id");
      pair.assertSameAsNewMigration();
      pair.source.run(
          "ALTER TABLE low RENAME TO first; ALTER INDEX low_pkey RENAME TO first_pkey",
          "INSERT INTO q VALUES (4, 4)");

      pair.awaitFollowed("TABLE q ORDER BY id", "TABLE first ORDER BY id");
      pair.assertSameAsNewMigration();
      pair.source.run("ALTER TABLE leaf RENAME TO last");
      pair.awaitFollowed("TABLE deep", "TABLE last");
      pair.assertSameAsNewMigration();
    }
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"mysql,postgres", "mariadb,mariadb"})
  void theOldDatabaseGetsItsZeroDatesBack(String from, String to) {
    try (FollowedPair pair =
        new FollowedPair(from, to).with("zeroDatesToNull", true).with("follow", true)) {
      pair.source.run(
          "CREATE TABLE t (id int PRIMARY KEY, born date NOT NULL, seen datetime(3) NOT NULL, sent timestamp NOT NULL DEFAULT '2001-01-01', n int)",
          "INSERT INTO t VALUES (1, '0000-00-00', '0000-00-00', '0000-00-00', 1), (2, '2002-02-02', '2002-02-02', '2002-02-02', 2)");
      String dates = "SELECT concat_ws(' ', id, born, seen, sent) FROM t ORDER BY id";
      List<String> before = pair.source.rows(dates);
      pair.start().streaming();
      pair.turnRound();
      pair.stop();
      pair.target.run("UPDATE t SET n = n + 10");

      pair.with("reload", "t").start().streaming();
      pair.awaitFollowed("SELECT n FROM t ORDER BY id");
      assertThat(pair.source.rows(dates)).isEqualTo(before);
      assertThat(
              pair.source.rows(
                  "SELECT column_name FROM information_schema.columns WHERE table_schema = database() AND table_name = 't' AND is_nullable = 'YES'"))
          .containsExactly("n");
      assertThat(pair.manualWork()).isEmpty();
    }
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"postgres,postgres", "mysql,mysql", "mariadb,postgres", "postgres,mariadb"})
  void theOldDatabaseKeepsItsRowsBehindItsFence(String from, String to) {
    try (FollowedPair pair = new FollowedPair(from, to)) {
      pair.source.run(
          "CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1), (2, 2)");
      pair.start().streaming();
      pair.turnRound();
      pair.stop();
      pair.source.run("ALTER TABLE t ADD CONSTRAINT mine CHECK (n < 10)");
      pair.target.run("UPDATE t SET n = 20 WHERE id = 2");
      assertThat(pair.with("reload", "t").start().failure()).contains("mine");
      assertThat(pair.source.all("t")).containsExactly("1|1", "2|2");

      pair.stop();
      pair.source.run("ALTER TABLE t DROP CONSTRAINT mine");
      pair.start().streaming();
      assertThat(pair.source.all("t")).containsExactly("1|1", "2|20");
    }
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"mysql", "mariadb"})
  void aTargetWhoseDdlCommitsKeepsItsRowsToo(String to) {
    try (FollowedPair pair = new FollowedPair("postgres", to)) {
      pair.source.run(
          "CREATE TABLE t (id int PRIMARY KEY, word varchar(9), n int)",
          "CREATE TABLE u (a int PRIMARY KEY, word varchar(9))",
          "INSERT INTO t VALUES (1, 'one', 1), (2, 'three', 2)",
          "INSERT INTO u VALUES (1, 'one')");
      Following following = pair.start().streaming();
      pair.target.run("ALTER TABLE t ADD CONSTRAINT mine CHECK (n < 10)");
      pair.source.run(
          "ALTER TABLE t ALTER word TYPE varchar(2) USING left(word, 2), ALTER n TYPE bigint USING n * 5");
      assertThat(following.failure()).contains("mine");
      assertThat(pair.target.all("t")).containsExactly("1|one|1", "2|three|2");

      pair.stop();
      pair.target.run("ALTER TABLE t DROP CONSTRAINT mine");
      pair.source.run(
          "ALTER TABLE u DROP CONSTRAINT u_pkey, ADD b serial, ADD PRIMARY KEY (b, a)",
          "INSERT INTO u VALUES (1, 'again')");
      following = pair.start();
      pair.awaitFollowed("SELECT * FROM t ORDER BY id", "SELECT * FROM u ORDER BY b");
      pair.assertSameAsNewMigration();

      pair.source.run("ALTER TABLE u ALTER word TYPE int USING length(word)");
      assertThat(following.failure()).contains("u.word", "The table keeps them");
      assertThat(pair.target.rows("SELECT b, word FROM u")).containsExactly("1|one", "2|again");
      pair.stop();
      pair.target.run("DELETE FROM u");
      pair.start().streaming();
      pair.awaitFollowed("SELECT * FROM u ORDER BY b");
      assertThat(pair.target.tables()).containsExactly("rowferry_ledger", "t", "u");
    }
  }

  @Tag("long")
  @Test
  void aReaderSeesEitherAllTheOldRowsOrAllTheNewOnes() {
    try (FollowedPair pair = new FollowedPair("postgres", "postgres")) {
      pair.source.run(
          "CREATE TABLE t (id int PRIMARY KEY, n int) PARTITION BY RANGE (id)",
          "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10000)",
          "CREATE TABLE other PARTITION OF t DEFAULT",
          "INSERT INTO t SELECT generate_series(1, 20000), 1");
      Following following = pair.start().streaming();
      pair.source.run("ALTER TABLE t ALTER n TYPE bigint USING n * 2");
      following.until(
          () -> {
            List<String> sum = pair.target.rows("SELECT count(*), sum(n) FROM t");
            if (!sum.equals(List.of("20000|20000")) && !sum.equals(List.of("20000|40000"))) {
              throw new IllegalStateException("A reader saw " + sum);
            }
            return sum.equals(List.of("20000|40000"));
          });
      pair.awaitFollowed();

      // The next run then finds the new table before it reads the log.
      pair.stop();
      pair.source.run("ALTER TABLE t DETACH PARTITION low", "INSERT INTO low VALUES (50000, 7)");
      pair.start();
      pair.awaitFollowed("SELECT count(*), sum(n) FROM t", "SELECT count(*), sum(n) FROM low");
      pair.source.run(
          "DELETE FROM low WHERE n = 7",
          "ALTER TABLE t ATTACH PARTITION low FOR VALUES FROM (0) TO (10000)");
      pair.awaitFollowed("SELECT count(*), sum(n) FROM t", "SELECT count(*), sum(n) FROM low");
      pair.assertSameAsNewMigration();
    }
  }

  @Tag("long")
  @Test
  void noActionIsMissedWhileACycleOfKeysIsLoadedAgain() {
    try (FollowedPair pair = new FollowedPair("mariadb", "postgres")) {
      pair.source.run(
          "CREATE TABLE a (id int PRIMARY KEY, b int)",
          "CREATE TABLE b (id int PRIMARY KEY, a int)",
          "INSERT INTO a SELECT seq, IF(seq > 5000, seq - 5000, NULL) FROM seq_1_to_10000",
          "INSERT INTO b SELECT seq, IF(seq > 5000, seq - 5000, NULL) FROM seq_1_to_10000",
          "ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b (id) ON DELETE CASCADE",
          "ALTER TABLE b ADD FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE");
      pair.with("jobs", 1).with("follow", true).start().streaming();
      pair.stop();
      AtomicBoolean loading = new AtomicBoolean(true);
      CompletableFuture<Void> writer =
          CompletableFuture.runAsync(
              () -> {
                for (int id = 1; id <= 5000 && loading.get(); id++) {
                  pair.source.run(
                      "DELETE FROM a WHERE id = " + id, "DELETE FROM b WHERE id = " + id);
                }
              });
      try {
        pair.with("reload", "a").start().streaming();
      } finally {
        loading.set(false);
        writer.join();
      }
      pair.awaitFollowed("SELECT count(*), sum(id) FROM a", "SELECT count(*), sum(id) FROM b");
    }
  }
}
