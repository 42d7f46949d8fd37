package io.rowferry.integration;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalCutover;
import io.rowferry.activities.value.CellTransform;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.Following;
import io.rowferry.testkit.Migrate;
import io.rowferry.workflows.cutover.CutoverOptions;
import io.rowferry.workflows.cutover.CutoverResult;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.migration.MigrationSummary;
import io.rowferry.workflows.verify.Counts;
import io.rowferry.workflows.verify.VerificationResult;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Transforms in a migration. Every value that must stay in the source contains "secret". */
class MigrationTransformsTest {
  private static final String KEY = "the-hash-key";
  private static final CutoverOptions FENCE =
      new CutoverOptions(true, false, List.of(CutoverOptions.ACCEPT_ALL), 60, 60);
  private static final CutoverOptions REVERSE = new CutoverOptions(true, true, List.of(), 60, 60);

  @Test
  void acrossEnginesTheSchemaFitsTheTransformsAndTheRestIsManualWork() {
    Db source =
        POSTGRES
            .create()
            .run(
                "CREATE TABLE people (code varchar(9) PRIMARY KEY, name text CHECK (name <> ''), mail text NOT NULL CONSTRAINT has_at CHECK (mail LIKE '%@%'), ssn text UNIQUE, born date NOT NULL, pay numeric(5,2), note text)",
                "CREATE TABLE pets (id int PRIMARY KEY, owner varchar(9) REFERENCES people)",
                "CREATE VIEW names AS SELECT name FROM people",
                "CREATE VIEW mails AS SELECT mail FROM people",
                "CREATE VIEW numbers AS SELECT ssn FROM people",
                "INSERT INTO people VALUES ('secret1', 'Ann', 'secret@a', 'secret2', '1980-01-01', 999.55, 'secret3')",
                "INSERT INTO pets VALUES (1, 'secret1')");
    Db target = MYSQL.create();
    Migrate migrate =
        migrate(
            source,
            target,
            "code=hash",
            "pets.owner=hash",
            "name=rename:full_name",
            "mail=hash:12",
            "ssn=drop",
            "born=null",
            "pay=round:0",
            "note=constant:hidden");

    MigrationReport assessed = migrate.assess();
    MigrationReport report = migrate.run();

    assertThat(target.all("people"))
        .containsExactly(
            hash("secret1") + "|Ann|" + hash("secret@a").substring(0, 12) + "|<null>|1000|hidden");
    assertThat(target.rows("SELECT id, full_name FROM pets JOIN people ON code = owner"))
        .containsExactly("1|Ann");
    assertThat(target.rows("SELECT name FROM names")).containsExactly("Ann");
    assertThat(report.manual().stream().map(object -> object.kind() + " " + object.name()))
        .containsExactlyInAnyOrder(
            "check public.people.has_at", "view public.mails", "view public.numbers");
    assertThat(report.summary().verdict()).isEqualTo(MigrationSummary.Verdict.MANUAL_WORK);
    assertThat(assessed + " " + report + target.all("rowferry_ledger"))
        .doesNotContain("secret", KEY);
    target.run("DELETE FROM pets", "UPDATE people SET note = 'wrong'");
    assertThatThrownBy(everything(source, target)::verify).hasMessageContaining("--hash-key");
    Copy verification = everything(source, target).with("hashKey", KEY).with("repair", true);
    assertThat(verification.verify().found().counts()).isEqualTo(new Counts(1, 0, 1, 0));
    assertThat(
            verification
                .with("transforms", migrate.spec().job().transforms())
                .verify()
                .found()
                .differingTables())
        .isZero();
    assertThat(target.rows("SELECT owner, note FROM pets, people"))
        .containsExactly(hash("secret1") + "|hidden");
    assertThat(migrate.with("hashKey", "other").failure()).contains("--hash-key that it began");
    assertThat(migrate(source, target, "ssn=drop").failure()).contains("the same transforms");
  }

  @Test
  void noRepairWritesWhatTheMigrationHasMasked() {
    Db source =
        POSTGRES
            .create()
            .run(
                "CREATE TABLE t (id int PRIMARY KEY, mail text) PARTITION BY RANGE (id)",
                "CREATE TABLE t1 PARTITION OF t DEFAULT",
                "CREATE TABLE u (id int PRIMARY KEY, mail text)",
                "CREATE TABLE plain (id int PRIMARY KEY)",
                "INSERT INTO t VALUES (1, 'secret1')",
                "INSERT INTO u VALUES (1, 'secret2')",
                "INSERT INTO plain VALUES (1)");
    Db target = POSTGRES.create();
    migrate(source, target, "mail=hash")
        .with("source.tables", List.of("t", "u", "plain"))
        .runCleanly();
    target.run("DELETE FROM t", "DELETE FROM plain");

    for (Copy repair :
        List.of(
            Copy.of(source, target, "t").with("source.where", "id > 0"),
            Copy.of(source, target, "t1"),
            Copy.of(source, target, "u"),
            Copy.of(source, target, "u").with("transforms", List.of("mail=upper")),
            Copy.of(source, target, "u").with("sink.table", "t"),
            Copy.of(source, target)
                .with("source.query", "SELECT * FROM u")
                .with("sink.table", "u"))) {
      assertThatThrownBy(repair.with("hashKey", KEY).with("repair", true)::verify)
          .hasMessageContaining("with the transforms mail=hash");
    }
    Copy masked =
        Copy.of(source, target, "t")
            .with("source.where", "id > 0")
            .with("transforms", List.of("t.mail=hash"))
            .with("repair", true);
    assertThatThrownBy(masked.with("hashKey", "other")::verify).hasMessageContaining("--hash-key");
    assertThat(target.all("t")).isEmpty();
    assertThat(target.all("u")).containsExactly("1|" + hash("secret2"));

    assertThat(masked.with("hashKey", KEY).verify().equal()).isTrue();
    assertThat(target.all("t")).containsExactly("1|" + hash("secret1"));
    assertThat(Copy.of(source, target, "plain").with("repair", true).verify().equal()).isTrue();
  }

  @Test
  void aTransformThatCannotGiveARightResultIsRefusedBeforeAnythingChanges() {
    Db source =
        POSTGRES
            .create()
            .run(
                "CREATE TABLE t (id serial PRIMARY KEY, code text UNIQUE, n int NOT NULL, short varchar(5), state text CHECK (state IN ('a', 'b')), base text, twice text GENERATED ALWAYS AS (base || base) STORED)",
                "CREATE TABLE u (name text PRIMARY KEY, parent text REFERENCES t (code))",
                "CREATE TABLE p (region text) PARTITION BY LIST (region)",
                "CREATE TABLE p1 PARTITION OF p DEFAULT",
                "INSERT INTO t (code, n) VALUES ('x', 1), ('X', 2)");
    Db same = POSTGRES.create();
    Db other = MYSQL.create();
    Map.of(
            "mistyped=null", "no migrated table has",
            "added=constant:x", "no migrated table has",
            "id=hash", "a sequence numbers it",
            "name=lower", "is in the primary key",
            "code=hash", "would break the foreign key",
            "code=constant:x", "would break the unique index",
            "base=hash", "generated column twice",
            "twice=null", "it is generated",
            "n=constant:many", "'many'",
            "n=rename:state", "another column has the name")
        .forEach(
            (transform, cause) ->
                assertThat(migrate(source, other, transform).failure()).contains(cause));
    Map.of(
            "n=drop", "keeps every column",
            "n=null", "NULL is not allowed",
            "n=hash", "does not hold any text",
            "short=hash", "hash:5",
            "state=upper", "may break the check",
            "p.region=hash", "partitioned by it")
        .forEach(
            (transform, cause) ->
                assertThat(migrate(source, same, transform).failure()).contains(cause));
    assertThat(migrate(source, other, "code=lower", "parent=lower").assess().toString())
        .contains("values that would be duplicates");
    assertThat(other.rows("SHOW TABLES")).isEmpty();
    assertThat(same.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")).isEmpty();
  }

  @Test
  void changesGetTheSameValuesAsLoadedRowsUpToTheCutover() {
    Db source =
        MYSQL
            .create()
            .run(
                "CREATE TABLE users (mail varchar(40) PRIMARY KEY, Nick varchar(20), ssn text)",
                "CREATE TABLE orders (id int PRIMARY KEY, mail varchar(40), FOREIGN KEY (mail) REFERENCES users (mail) ON DELETE CASCADE ON UPDATE CASCADE)",
                "CREATE TABLE kinds (a int(5) ZEROFILL, b decimal(6,2), c char(5), d enum('x', 'y'), e date, f varbinary(4), g float, h tinyint(1), i year, label text)",
                "INSERT INTO users VALUES ('secret1', ' Ann ', 'secret'), ('secret2', 'Bob', 'secret')",
                "INSERT INTO orders VALUES (1, 'secret1'), (2, 'secret2')",
                "INSERT INTO kinds VALUES (12, 1.5, 'ab ', 'y', '2020-02-03', x'00ff', 1234.5678, 1, 2020, 'loaded')");
    Db target = POSTGRES.create();
    Migrate migrate =
        migrate(
            source,
            target,
            "mail=hash",
            "nick=rename:alias",
            "alias=trim",
            "alias=upper",
            "ssn=drop",
            "a=hash",
            "b=hash",
            "c=hash",
            "d=hash",
            "e=hash",
            "f=hash",
            "g=round:3",
            "h=hash",
            "i=hash",
            "label=rename:origin");
    try (ReplicationEngine engine = Copy.engine();
        Following following = Following.start(migrate).streaming()) {
      source.run(
          "INSERT INTO kinds SELECT a, b, c, d, e, f, g, h, i, 'followed' FROM kinds",
          "UPDATE users SET mail = 'secret3', nick = ' Eve' WHERE mail = 'secret1'",
          "DELETE FROM users WHERE mail = 'secret2'");
      awaitRows(
          following,
          target,
          "SELECT id, mail, alias FROM orders LEFT JOIN users USING (mail)",
          "1|" + hash("secret3") + "|EVE");
      assertThat(target.rows("SELECT origin FROM kinds")).hasSize(2);
      assertThat(target.rows("SELECT DISTINCT a, b, c, d, e, f, g, h, i FROM kinds")).hasSize(1);

      // A new column with a transform loads its table again.
      source.run("ALTER TABLE kinds ADD mail varchar(20) DEFAULT 'x'");
      following.until(() -> target.rows("SELECT * FROM kinds").toString().contains(hash("x")));
      source.run("INSERT INTO kinds (label) VALUES ('after the reload')");
      following.until(() -> target.all("kinds").size() == 3);
      target.run("UPDATE users SET alias = 'wrong'", "DELETE FROM orders");
      assertThatThrownBy(everything(source, target)::verify).hasMessageContaining("--hash-key");
      assertThatThrownBy(
              Copy.of(source, target, "orders").with("hashKey", KEY).with("source.where", "id > 0")
                  ::verify)
          .hasMessageContaining("must give the same ones");
      VerificationResult repaired =
          everything(source, target).with("hashKey", KEY).with("repair", true).verify();
      assertThat(repaired.found().counts()).isEqualTo(new Counts(1, 0, 1, 0));
      assertThat(repaired.equal()).isTrue();
      assertThat(repaired.toString()).doesNotContain("secret");
      assertThat(target.all("orders")).containsExactly("1|" + hash("secret3"));

      LocalCutover refused = new LocalCutover(engine, line -> {});
      assertThat(refused.cutOver(migrate.spec(), REVERSE).blockers().toString())
          .contains("mail=hash cannot be undone");
      Consumer<String> lastWrite =
          line -> {
            if (line.startsWith("Raising")) {
              source.run("INSERT INTO users VALUES ('secret4', 'Joe', 'secret')");
              following.until(() -> target.all("users").size() == 2);
              // The ledger would have a changed key in Base64, at one of three alignments.
              assertThat(target.rows("SELECT * FROM rowferry_ledger").toString())
                  .doesNotContain("secret", KEY, "c2VjcmV0", "NlY3Jld", "zZWNyZX");
            }
          };
      CutoverResult result = new LocalCutover(engine, lastWrite).cutOver(migrate.spec(), FENCE);
      assertThat(result.safe()).as("%s", result).isTrue();
      following.end();
      assertThat(target.all("users"))
          .containsExactlyInAnyOrder(hash("secret3") + "|EVE", hash("secret4") + "|JOE");
      assertThat(everything(source, target).with("hashKey", KEY).verify().equal()).isTrue();
    }
  }

  @Test
  void onOneEngineAMaskCoversPartitionsAndMessagesAndStopsAtARename() {
    try (FollowedPair pair = new FollowedPair("postgres", "postgres")) {
      pair.source.run(
          "CREATE TABLE t (id int PRIMARY KEY, mail text, size int GENERATED ALWAYS AS (length(mail)) STORED) PARTITION BY RANGE (id)",
          "CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (10)",
          "CREATE TABLE log (who text, n int)",
          "ALTER TABLE log REPLICA IDENTITY FULL",
          "INSERT INTO t VALUES (1, 'secret1')",
          "INSERT INTO log VALUES ('secret', 1), ('secret', 2)");
      pair.with("transforms", List.of("t.mail=hash", "who=constant:someone")).with("hashKey", KEY);
      Following following = pair.start().streaming();
      pair.source.run("DELETE FROM log WHERE n = 1", "INSERT INTO t VALUES (2, 'secret2')");
      awaitRows(
          following,
          pair.target,
          "SELECT * FROM t ORDER BY id",
          "1|" + hash("secret1") + "|64",
          "2|" + hash("secret2") + "|64");
      assertThat(pair.target.all("log")).containsExactly("someone|2");

      pair.target.run("ALTER TABLE log ADD CONSTRAINT small CHECK (n < 5)");
      pair.source.run("INSERT INTO log VALUES ('secret', 7)");
      assertThat(following.failure()).contains("who=someone").doesNotContain("secret");
      pair.stop();

      pair.target.run("ALTER TABLE log DROP CONSTRAINT small");
      pair.source.run(
          "ALTER TABLE t RENAME mail TO address", "INSERT INTO t VALUES (3, 'secret3')");
      assertThat(pair.start().failure()).contains("mail").doesNotContain("secret");
      pair.stop();
      assertThat(pair.target.all("t").toString()).doesNotContain("secret");

      pair.source.run("ALTER TABLE t RENAME address TO mail");
      awaitRows(pair.start(), pair.target, "SELECT mail FROM t WHERE id = 3", hash("secret3"));
    }
  }

  @Test
  @Tag("long")
  void aHashIsRefusedWhereAnUnloggedCascadeMatchesByCollation() {
    try (FollowedPair pair = new FollowedPair("mariadb", "postgres")) {
      pair.source.run(
          "CREATE TABLE users (mail varchar(40) PRIMARY KEY) COLLATE utf8mb4_general_ci",
          "CREATE TABLE orders (id int PRIMARY KEY, mail varchar(40), FOREIGN KEY (mail) REFERENCES users (mail) ON DELETE CASCADE) COLLATE utf8mb4_general_ci");
      pair.with("transforms", List.of("mail=hash")).with("hashKey", KEY);
      assertThat(pair.start().failure()).contains("texts whose hashes differ");
      assertThat(pair.target.tables()).isEmpty();
    }
  }

  @Test
  @Tag("long")
  void aRenamedTableDoesNotLoseItsMask() {
    try (FollowedPair pair = new FollowedPair("mysql", "postgres")) {
      pair.source.run(
          "CREATE TABLE t (id int PRIMARY KEY, mail text)", "INSERT INTO t VALUES (1, 'secret')");
      Following following = pair.with("transforms", List.of("t.mail=null")).start().streaming();
      pair.source.run("RENAME TABLE t TO u");
      assertThat(following.failure()).contains("no transform for it");
      assertThat(pair.target.rows("SELECT to_regclass('u')")).containsExactly("<null>");
    }
  }

  @Test
  @Tag("long")
  void aRenamedColumnGoesBackUnderItsOldName() {
    try (FollowedPair pair = new FollowedPair("mysql", "postgres")) {
      pair.source.run("CREATE TABLE t (id int PRIMARY KEY, nick text)");
      Following following =
          pair.with("transforms", List.of("id=rename:t_id", "nick=rename:alias"))
              .start()
              .streaming();
      pair.turnRound();
      pair.target.run("INSERT INTO t (t_id, alias) VALUES (1, 'Ann')");
      awaitRows(following, pair.source, "SELECT id, nick FROM t", "1|Ann");
    }
  }

  private static Migrate migrate(Db source, Db target, String... transforms) {
    return Migrate.of(source, target).with("transforms", transforms).with("hashKey", KEY);
  }

  private static Copy everything(Db source, Db target) {
    return Copy.of(source, target).with("source.tables", "*.*");
  }

  private static void awaitRows(Following following, Db database, String query, String... rows) {
    following.until(() -> database.rows(query).equals(List.of(rows)));
  }

  private static String hash(String text) {
    return new String(CellTransform.keyedHash(KEY).apply(text.getBytes(UTF_8)), UTF_8);
  }
}
