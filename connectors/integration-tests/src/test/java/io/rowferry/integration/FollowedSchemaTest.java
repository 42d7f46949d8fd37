package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.Following;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A live migration's target ends up with the schema that a new migration would give it. */
class FollowedSchemaTest {
  private static final String PEOPLE = "SELECT id, email, mood, score FROM people";

  @Test
  void postgresFollowsEveryKindOfObject() {
    try (FollowedPair pair = new FollowedPair("postgres", "postgres")) {
      pair.source.run(
          "CREATE TYPE mood AS ENUM ('sad', 'glad')",
          "CREATE TABLE people (id int PRIMARY KEY, mail varchar(20) NOT NULL UNIQUE, mood mood, age int CONSTRAINT adult CHECK (age >= 18), note text DEFAULT 'a, b; (c')",
          "CREATE VIEW ages AS SELECT id, age FROM people",
          "GRANT SELECT ON ages TO PUBLIC",
          "CREATE TABLE visits (id int, day int, PRIMARY KEY (id, day)) PARTITION BY RANGE (day)",
          "CREATE TABLE early PARTITION OF visits FOR VALUES FROM (0) TO (10)",
          "CREATE TABLE other PARTITION OF visits DEFAULT",
          "CREATE TABLE old (id serial PRIMARY KEY)",
          "CREATE FUNCTION twice(n int DEFAULT 1) RETURNS int LANGUAGE sql AS $$SELECT n + n;$$",
          "INSERT INTO people VALUES (1, 'a', 'sad', 20)");
      pair.start().streaming();
      String index = "SELECT relfilenode FROM pg_class WHERE relname = 'people_mail_key'";
      List<String> built = pair.target.rows(index);

      pair.source.run(
          "ALTER TABLE people RENAME mail TO email",
          "ALTER TABLE people DROP CONSTRAINT adult",
          "ALTER TABLE people ADD score int NOT NULL DEFAULT 7",
          "ALTER TYPE mood ADD VALUE 'calm' BEFORE 'sad'",
          "INSERT INTO people VALUES (2, 'b', 'calm', 5)",
          "CREATE TABLE late PARTITION OF visits FOR VALUES FROM (10) TO (20)",
          "INSERT INTO visits VALUES (1, 15)",
          "CREATE INDEX by_age ON people (age) WHERE age > 0",
          "ALTER TABLE people ALTER note SET DEFAULT 'it''s', ADD CONSTRAINT young CHECK (age < 99)",
          "COMMENT ON COLUMN people.age IS 'in years; NOT NULL'",
          "CREATE OR REPLACE FUNCTION twice(n int DEFAULT 1) RETURNS int LANGUAGE sql AS $$SELECT 2 * n;$$");
      pair.awaitFollowed(PEOPLE, "SELECT * FROM late");
      assertThat(pair.target.rows(index)).as("a rename builds no index again").isEqualTo(built);
      assertThat(pair.manualWork()).isEmpty();

      pair.stop();
      pair.source.run(
          "ALTER TABLE people DROP CONSTRAINT people_mail_key, ALTER email DROP NOT NULL",
          "INSERT INTO people (id, email) VALUES (3, 'b'), (4, NULL)",
          "DROP VIEW ages",
          "ALTER TABLE people ALTER age TYPE bigint, DROP note",
          "CREATE VIEW ages AS SELECT id, age FROM people",
          "GRANT SELECT ON ages TO PUBLIC",
          "DROP TABLE old",
          "CREATE TABLE pets (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, owner int REFERENCES people, legs int DEFAULT twice(2))",
          "CREATE FUNCTION grow() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.legs := NEW.legs + 1; RETURN NEW; END$$",
          "CREATE TRIGGER grows BEFORE INSERT ON pets FOR EACH ROW EXECUTE FUNCTION grow()",
          "INSERT INTO pets (owner) VALUES (3)",
          "ALTER TABLE visits ADD place text",
          "CREATE INDEX ON visits (place)",
          "DROP TABLE early");
      pair.start();
      pair.awaitFollowed(PEOPLE, "SELECT * FROM pets", "SELECT * FROM visits");
      pair.source.run("INSERT INTO pets (owner) VALUES (4)");
      pair.awaitFollowed("SELECT * FROM pets");
      pair.assertSameAsNewMigration();
    }
  }

  @Test
  void mysqlChangesAreConvertedByTheMigrationsRules() {
    try (FollowedPair pair =
        new FollowedPair("mysql", "postgres")
            .with("zeroDatesToNull", true)
            .with("typeOverrides", List.of("column:flag=smallint"))) {
      pair.source.run(
          "CREATE TABLE People (ID int AUTO_INCREMENT PRIMARY KEY, Mail varchar(5) NOT NULL, mood enum('sad', 'glad'), xmin int, flag tinyint(1), UNIQUE KEY one_mail (Mail))",
          "INSERT INTO People VALUES (1, 'a', 'sad', 9, 0)");
      Following following = pair.start().streaming();

      pair.source.run(
          "ALTER TABLE People MODIFY Mail varchar(50) NOT NULL, MODIFY mood enum('sad', 'glad', 'calm'), DROP KEY one_mail, DROP flag",
          "INSERT INTO People VALUES (2, 'a long address', 'calm', 8), (3, 'a', NULL, 7)",
          "CREATE INDEX by_mood ON People (mood)",
          "ALTER TABLE People ADD CONSTRAINT positive CHECK (xmin > 0)",
          "CREATE VIEW calm AS SELECT ID FROM People WHERE mood = 'calm'");
      pair.awaitFollowed("SELECT * FROM calm");
      pair.source.run(
          "ALTER TABLE People RENAME COLUMN Mail TO EMail, ALTER mood SET DEFAULT 'glad'",
          "CREATE TABLE Pets (ID int PRIMARY KEY, Owner int, flag tinyint(1), born date NOT NULL, xmax int, CONSTRAINT owned FOREIGN KEY (Owner) REFERENCES People (ID))",
          "INSERT INTO Pets VALUES (1, 2, 5, '0000-00-00', 6)",
          "ALTER TABLE People ADD Score int unsigned DEFAULT 4");
      pair.awaitFollowed();
      pair.source.run(
          "INSERT INTO Pets VALUES (2, 3, 0, '0000-00-00', 1)", "UPDATE People SET xmin = 1");
      following.until(() -> pair.target.rows("SELECT DISTINCT xmin_2 FROM people").size() == 1);
      assertThat(pair.target.all("pets")).containsExactly("1|2|5|<null>|6", "2|3|0|<null>|1");
      assertThat(pair.target.rows("SELECT id, email, mood, score FROM people"))
          .containsExactlyInAnyOrder("1|a|sad|4", "2|a long address|calm|4", "3|a|<null>|4");
      pair.assertSameAsNewMigration();

      pair.source.run(
          "CREATE TRIGGER stamp BEFORE INSERT ON Pets FOR EACH ROW SET NEW.flag = 1",
          "CREATE VIEW odd AS SELECT soundex(EMail) AS sound FROM People");
      pair.awaitFollowed();
      assertThat(pair.manualWork())
          .satisfiesExactlyInAnyOrder(
              work -> assertThat(work).startsWith("trigger").contains("stamp"),
              work -> assertThat(work).startsWith("view").contains("odd"));
      pair.source.run("DROP TRIGGER stamp", "DROP VIEW odd");
      pair.awaitFollowed();
      assertThat(pair.manualWork()).isEmpty();
    }
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "postgres,mysql",
    "postgres,mariadb",
    "mysql,mysql",
    "mysql,mariadb",
    "mariadb,postgres",
    "mariadb,mysql",
    "mariadb,mariadb"
  })
  void everyPairFollowsTheStandardStatements(String from, String to) {
    boolean postgres = from.equals("postgres");
    try (FollowedPair pair = new FollowedPair(from, to)) {
      pair.source.run(
          "CREATE TABLE people (id int PRIMARY KEY, mail varchar(5), mood int, age int, CONSTRAINT one_mail UNIQUE (mail), CONSTRAINT adult CHECK (age >= 18))",
          "CREATE TABLE old (id int PRIMARY KEY)",
          "INSERT INTO people VALUES (1, 'a', 1, 20)");
      pair.start().streaming();
      pair.source.run(
          "ALTER TABLE people DROP CONSTRAINT one_mail",
          "ALTER TABLE people DROP CONSTRAINT adult",
          "INSERT INTO people VALUES (2, 'a', 2, 3)");
      pair.awaitFollowed("SELECT * FROM people");
      pair.source.run("ALTER TABLE people RENAME COLUMN mail TO email");
      pair.awaitFollowed();
      pair.source.run(
          "ALTER TABLE people " + (postgres ? "ALTER email TYPE" : "MODIFY email") + " varchar(50)",
          "ALTER TABLE people ADD score int NOT NULL DEFAULT 7",
          "ALTER TABLE people ALTER mood SET DEFAULT 3",
          "INSERT INTO people (id, email) VALUES (3, 'a long address')",
          "ALTER TABLE people DROP COLUMN age",
          "CREATE INDEX by_mood ON people (mood, email)",
          "ALTER TABLE people ADD CONSTRAINT low CHECK (score < 10)",
          "DROP TABLE old",
          "CREATE TABLE pets (id int PRIMARY KEY, owner int, CONSTRAINT owned FOREIGN KEY (owner) REFERENCES people (id))",
          "INSERT INTO pets VALUES (1, 3)",
          "CREATE VIEW owners AS SELECT owner FROM pets");
      pair.awaitFollowed(PEOPLE, "SELECT * FROM owners");
      pair.assertSameAsNewMigration();
    }
  }

  @Tag("long")
  @Test
  void changesGoBackUnderTheOldDatabasesNames() {
    try (FollowedPair pair = new FollowedPair("mysql", "postgres").with("zeroDatesToNull", true)) {
      pair.source.run(
          "CREATE TABLE People (ID int PRIMARY KEY, Born date NOT NULL, xmin int, KEY ByBirth (Born))",
          "INSERT INTO People VALUES (1, '0000-00-00', 5)");
      Following following = pair.start().streaming();
      pair.turnRound();
      pair.target.run(
          "UPDATE people SET xmin_2 = 6",
          "ALTER TABLE people ADD nick varchar(9)",
          "INSERT INTO people VALUES (2, '2001-02-03', 7, 'b')",
          "CREATE INDEX by_nick ON people (nick)",
          "DROP INDEX bybirth",
          "CREATE TABLE pets (id int PRIMARY KEY, owner int REFERENCES people)",
          "INSERT INTO pets VALUES (1, 2)");
      pair.awaitFollowed("SELECT * FROM pets");
      following.until(() -> pair.source.rows("SELECT ID FROM People").size() == 2);
      assertThat(pair.source.rows("SELECT ID, CAST(Born AS CHAR), xmin, nick FROM People"))
          .containsExactlyInAnyOrder("1|0000-00-00|6|<null>", "2|2001-02-03|7|b");
      assertThat(
              pair.source.rows(
                  "SELECT index_name FROM information_schema.statistics WHERE table_schema = database() AND table_name = 'People'"))
          .containsExactlyInAnyOrder("PRIMARY", "ByBirth", "by_nick");
      assertThat(pair.manualWork())
          .singleElement()
          .asString()
          .contains("bybirth", "Drop it in the target");
    }
  }

  @Tag("long")
  @Test
  void whatCannotBeFollowedIsManualWorkAndNothingOfTheUsersIsTouched() {
    try (FollowedPair pair = new FollowedPair("postgres", "postgres")) {
      pair.source.run("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1)");
      Following following = pair.start().streaming();
      pair.target.run("CREATE TABLE taken (mine int)", "INSERT INTO taken VALUES (42)");
      pair.source.run(
          "CREATE TABLE taken (id int PRIMARY KEY)",
          "CREATE TABLE keyless (id int)",
          "SELECT lo_from_bytea(0, 'large')",
          "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.n := NEW.n + 1; RETURN NEW; END'",
          "CREATE TRIGGER adds BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()",
          "ALTER TABLE t ENABLE ALWAYS TRIGGER adds");
      pair.awaitFollowed();
      assertThat(pair.manualWork())
          .satisfiesExactlyInAnyOrder(
              work -> assertThat(work).contains("public.taken", "it has rows", "not copied"),
              work -> assertThat(work).contains("public.keyless", "REPLICA IDENTITY FULL"),
              work -> assertThat(work).contains("large objects", "log does not have"),
              work -> assertThat(work).contains("adds", "after the cutover"));
      assertThat(pair.target.all("taken")).containsExactly("42");

      pair.source.run(
          "INSERT INTO keyless VALUES (5)",
          "ALTER TABLE keyless REPLICA IDENTITY FULL",
          "INSERT INTO t VALUES (2, 1)");
      pair.awaitFollowed("SELECT * FROM keyless", "SELECT * FROM t");
      assertThat(pair.manualWork()).hasSize(3);

      pair.target.run("ALTER TABLE t ADD CONSTRAINT mine CHECK (n < 10)");
      pair.source.run("INSERT INTO t VALUES (3, 1), (77, 50)");
      assertThat(following.failure()).contains("public.t", "id=77", "mine", "skips no change");
      assertThat(pair.target.rows("SELECT id FROM t")).containsExactlyInAnyOrder("1", "2");
      pair.stop();
      pair.target.run("ALTER TABLE t DROP CONSTRAINT mine");
      pair.start().untilEqual(pair.source, pair.target, "SELECT * FROM t");
    }
  }

  @Test
  void anObjectOfTheUsersIsNotTakenForANewOneOfTheSameName() {
    aTakenNameIsManualWorkUntilItIsFree("postgres");
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"mysql", "mariadb"})
  void aTakenNameIsManualWorkUntilItIsFree(String engine) {
    try (FollowedPair pair = new FollowedPair(engine, engine)) {
      pair.source.run("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1)");
      pair.start().streaming();
      pair.target.run("CREATE INDEX by_n ON t (id, n)", "CREATE VIEW v AS SELECT 0 AS n");
      pair.source.run("CREATE UNIQUE INDEX by_n ON t (n)", "CREATE VIEW v AS SELECT n FROM t");
      pair.awaitFollowed();
      pair.source.run("ALTER TABLE t ADD COLUMN a int");
      pair.awaitFollowed();
      assertThat(pair.manualWork())
          .hasSize(2)
          .allMatch(work -> work.contains("the migration did not create"));
      assertThat(pair.target.all("v")).containsExactly("0");

      pair.target.run(
          "DROP INDEX by_n" + (engine.equals("postgres") ? "" : " ON t"), "DROP VIEW v");
      pair.source.run("ALTER TABLE t ADD COLUMN b int");
      pair.awaitFollowed("SELECT * FROM v");
      assertThat(pair.manualWork()).isEmpty();
      assertThatThrownBy(() -> pair.target.run("INSERT INTO t (id, n) VALUES (2, 1)"))
          .hasStackTraceContaining("by_n");
    }
  }

  @Tag("long")
  @Test
  void aPrimaryKeyWhoseNameIsTakenIsManualWork() {
    try (FollowedPair pair = new FollowedPair("postgres", "postgres")) {
      pair.source.run("CREATE TABLE t (id int PRIMARY KEY)");
      pair.start().streaming();
      pair.target.run("CREATE INDEX u_pkey ON t (id)");
      pair.source.run("CREATE TABLE u (id int PRIMARY KEY)", "INSERT INTO u VALUES (1)");
      pair.awaitFollowed("SELECT * FROM u");
      assertThat(pair.manualWork())
          .singleElement()
          .asString()
          .contains("u_pkey", "the migration did not create");
    }
  }

  @Test
  void actionsOfForeignKeysThatTheLogLacksAreCarriedOut() {
    actionsOfForeignKeysAreCarriedOutInEveryTarget("postgres");
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"mysql", "mariadb"})
  void actionsOfForeignKeysAreCarriedOutInEveryTarget(String to) {
    String[] all =
        Stream.of("shops", "orders", "items", "notes", "tree", "tags")
            .map(table -> "SELECT * FROM " + table)
            .toArray(String[]::new);
    try (FollowedPair pair = new FollowedPair("mariadb", to)) {
      pair.source.run(
          "CREATE TABLE shops (code varchar(9) PRIMARY KEY)",
          "CREATE TABLE orders (shop varchar(9), no int, PRIMARY KEY (shop, no), FOREIGN KEY (shop) REFERENCES shops (code) ON DELETE CASCADE ON UPDATE CASCADE)",
          "CREATE TABLE items (id int PRIMARY KEY, shop varchar(9), no int, FOREIGN KEY (shop, no) REFERENCES orders (shop, no) ON DELETE CASCADE ON UPDATE CASCADE)",
          "CREATE TABLE notes (item int, body int, FOREIGN KEY (item) REFERENCES items (id) ON DELETE SET NULL ON UPDATE SET NULL)",
          "CREATE TABLE tree (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES tree (id) ON DELETE CASCADE)",
          "CREATE TABLE tags (id int PRIMARY KEY, shop varchar(9))",
          "INSERT INTO shops VALUES ('a'), ('b'), ('c'), ('d'), ('e'), ('f')",
          "INSERT INTO orders SELECT upper(code), 1 FROM shops",
          "INSERT INTO items SELECT ascii(code), code, 1 FROM shops",
          "INSERT INTO notes SELECT id, id FROM items",
          "INSERT INTO tags VALUES (1, 'e'), (2, 'f')",
          "INSERT INTO tree VALUES (1, NULL), (2, 1), (3, 2), (4, 3), (5, NULL)");
      pair.start().streaming();
      pair.source.run(
          "INSERT INTO orders VALUES ('a', 2)",
          "DELETE FROM shops WHERE code IN ('a', 'b')",
          "INSERT INTO shops VALUES ('a')",
          "INSERT INTO orders VALUES ('a', 2)",
          "UPDATE shops SET code = 'z' WHERE code = 'c'",
          "UPDATE items SET id = 1 WHERE id = 99",
          "SET STATEMENT foreign_key_checks = 0 FOR DELETE FROM shops WHERE code = 'd'",
          "INSERT INTO shops VALUES ('d')",
          "DELETE FROM tree WHERE id = 1");
      pair.awaitFollowed(all);
      assertThat(pair.target.all("items"))
          .containsExactlyInAnyOrder("1|z|1", "100|d|1", "101|e|1", "102|f|1");

      pair.stop();
      pair.source.run(
          "ALTER TABLE tags ADD CONSTRAINT brief FOREIGN KEY (shop) REFERENCES shops (code) ON DELETE CASCADE",
          "ALTER TABLE orders ADD paid int NOT NULL DEFAULT 0",
          "DELETE FROM shops WHERE code = 'e'",
          "ALTER TABLE tags DROP FOREIGN KEY brief");
      pair.start();
      pair.awaitFollowed(all);
      pair.source.run("DELETE FROM shops WHERE code = 'f'");
      pair.awaitFollowed(all);
      assertThat(pair.target.all("tags")).containsExactly("2|f");

      // These find their parents only because the source ignores accents and trailing spaces.
      pair.source.run(
          "INSERT INTO shops VALUES ('o'), ('u')",
          "INSERT INTO orders (shop, no) VALUES ('ö', 1), ('o ', 2), ('ü', 1), ('ü', 2)",
          "INSERT INTO items VALUES (2, 'ó', 1), (3, 'ú', 1), (4, 'u', 2)",
          "DELETE FROM shops WHERE code = 'o'",
          "DELETE FROM orders WHERE shop = 'u' AND no = 2",
          "UPDATE shops SET code = 'y' WHERE code = 'u'",
          "INSERT INTO tags VALUES (3, 'last')");
      pair.awaitFollowed(all);
      assertThat(pair.target.all("items")).containsExactlyInAnyOrder("1|z|1", "100|d|1", "3|y|1");
      assertThat(pair.manualWork()).isEmpty();
    }
  }

  @Tag("long")
  @Test
  void aCascadeKeepsTimestampsAndATriggerInTheTargetStopsTheFollower() {
    try (FollowedPair pair = new FollowedPair("mariadb", "mariadb")) {
      pair.source.run(
          "CREATE TABLE parent (id int PRIMARY KEY)",
          "CREATE TABLE child (id int PRIMARY KEY, parent int, changed datetime ON UPDATE CURRENT_TIMESTAMP, FOREIGN KEY (parent) REFERENCES parent (id) ON UPDATE CASCADE ON DELETE SET NULL)",
          "INSERT INTO parent VALUES (1), (2)",
          "INSERT INTO child VALUES (1, 1, '2001-01-01'), (2, 2, '2002-02-02')");
      Following following = pair.start().streaming();
      pair.source.run("UPDATE parent SET id = 3 WHERE id = 1", "DELETE FROM parent WHERE id = 2");
      pair.awaitFollowed("SELECT * FROM child");
      assertThat(pair.target.rows("SELECT parent, year(changed) FROM child"))
          .containsExactly("3|2001", "<null>|2002");

      pair.target.run(
          "CREATE TRIGGER mine BEFORE INSERT ON parent FOR EACH ROW SET NEW.id = NEW.id + 100");
      assertThat(following.failure()).contains("trigger mine", "IF @rowferry_fence IS NULL");
      pair.stop();
      pair.source.run("INSERT INTO parent VALUES (4)");
      assertThat(pair.start().failure()).contains("trigger mine");
      pair.stop();
      pair.target.run("DROP TRIGGER mine");
      pair.start().untilEqual(pair.source, pair.target, "SELECT * FROM parent");
    }
  }

  @Tag("long")
  @Test
  void aMigrationContinuesAfterAllItsFirstTablesAreGone() {
    try (FollowedPair pair = new FollowedPair("postgres", "postgres")) {
      pair.source.run("CREATE TABLE first (id int PRIMARY KEY)");
      Following following = pair.start().streaming();
      pair.source.run("CREATE TABLE second (id int PRIMARY KEY)", "DROP TABLE first");
      following.until(() -> pair.target.tables().equals(List.of("rowferry_ledger", "second")));
      pair.stop();
      pair.source.run("INSERT INTO second VALUES (1)");
      pair.start().untilEqual(pair.source, pair.target, "SELECT * FROM second");
    }
  }

  @Tag("long")
  @Test
  void tooManyOrphansOfATextKeyStopTheFollowerAtItsFirstAction() {
    try (FollowedPair pair = new FollowedPair("mariadb", "postgres")) {
      pair.source.run(
          "CREATE TABLE parent (code varchar(9) PRIMARY KEY)",
          "CREATE TABLE child (id int PRIMARY KEY, code varchar(9), FOREIGN KEY (code) REFERENCES parent (code) ON DELETE CASCADE)",
          "INSERT INTO parent VALUES ('a')",
          "SET STATEMENT foreign_key_checks = 0 FOR INSERT INTO child SELECT seq, seq FROM seq_0_to_100000");
      Following following = pair.start().streaming();
      pair.source.run("DELETE FROM parent");
      assertThat(following.failure()).contains("have no parent in the target", "--reload");
      assertThat(pair.target.all("parent")).containsExactly("a");
    }
  }

  @Test
  void aCascadeFromATableThatIsLeftOutIsRefused() {
    try (FollowedPair pair =
        new FollowedPair("mariadb", "postgres").with("source.tables", "child")) {
      pair.source.run(
          "CREATE TABLE parent (id int PRIMARY KEY)",
          "CREATE TABLE child (id int PRIMARY KEY, CONSTRAINT owned FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)");
      assertThat(pair.start().failure()).contains("owned", "parent is not followed");
      assertThat(pair.target.tables()).isEmpty();
    }
  }
}
