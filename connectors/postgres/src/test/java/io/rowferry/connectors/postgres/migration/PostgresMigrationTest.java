package io.rowferry.connectors.postgres.migration;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.Database;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.testkit.contract.MigrationContract;
import io.rowferry.workflows.migration.MigrationPhase;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.migration.ObjectReport;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Migrations from one PostgreSQL database to another. */
class PostgresMigrationTest {
  @Test
  void everyKindOfObjectArrivesAndBehaves() throws Exception {
    Db source = POSTGRES.create("CREATE ROLE every_owner", "CREATE ROLE \"every reader\"");
    try (InputStream script =
        requireNonNull(getClass().getResourceAsStream("/migration/every-object.sql"))) {
      client(
          "psql",
          "-X",
          "-q",
          "-v",
          "ON_ERROR_STOP=1",
          "-d",
          source.database().name(),
          "-c",
          new String(script.readAllBytes(), UTF_8));
    }
    Db target = POSTGRES.create();

    // The second run must know every kind of object as its own, and drop it.
    Migrate migration = Migrate.of(source, target).with("restart", true);
    MigrationContract.stopAt(migration, MigrationPhase.VERIFYING);

    MigrationReport report = migration.runCleanly();

    assertThat(schema(target)).isEqualTo(schema(source));
    for (String query :
        List.of(
            "TABLE person",
            "TABLE sale",
            "TABLE ONLY animal",
            "TABLE dog",
            "TABLE audit",
            "TABLE grouped",
            "TABLE above",
            "SELECT matviewname, ispopulated FROM pg_matviews",
            "SELECT oid, lomowner::regrole, lomacl, md5(lo_get(oid)), obj_description(oid, 'pg_largeobject') FROM pg_largeobject_metadata",
            "SELECT nextval('ticket')",
            "INSERT INTO sale (year) VALUES (5) RETURNING id",
            "INSERT INTO person (name) VALUES ('c') RETURNING id, ticket, doubled",
            "TABLE audit")) {
      assertThat(target.rows(query)).as(query).isEqualTo(source.rows(query));
    }
    assertThat(report.toString() + target.all("rowferry_ledger")).doesNotContain("mapping-secret");
  }

  @Test
  void passwordsSettingsAndRowferrysOwnObjectsStayBehind() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE t (id int PRIMARY KEY)",
            "CREATE TABLE rowferry_rejects (id int)",
            "CREATE PUBLICATION rowferry_stream FOR TABLE t",
            "CREATE FUNCTION link() RETURNS text LANGUAGE sql AS $$SELECT 'dbname=x password=hunter2'$$",
            "CREATE FUNCTION harmless(password text) RETURNS bool LANGUAGE sql AS $$SELECT password='x'$$",
            "CREATE SUBSCRIPTION sub CONNECTION 'dbname=x password=hunter2' PUBLICATION p WITH (connect = false, slot_name = NONE)");
    source.run(
        "ALTER DATABASE " + source.database().name() + " SET app.key = 'hunter2'",
        "ALTER DATABASE " + source.database().name() + " SET work_mem = '9MB'");
    Db target = POSTGRES.create();

    MigrationReport report = Migrate.of(source, target).run();

    assertThat(report.manual())
        .extracting(ObjectReport::name)
        .containsExactlyInAnyOrder("public.link()", "sub", "app.key", "work_mem");
    assertThat(report.toString() + target.all("rowferry_ledger")).doesNotContain("hunter2");
    assertThat(target.tables()).containsExactly("rowferry_ledger", "t");
    assertThat(target.all("pg_publication")).isEmpty();
    target.run(Migrate.object(report, "setting", "work_mem").suggestion());
    assertThat(target.rows("SHOW work_mem")).containsExactly("9MB");
  }

  @Test
  void anOrdinaryAccountGoesAsFarAsItsRights() {
    Db source =
        POSTGRES.create(
            "CREATE ROLE modest LOGIN PASSWORD 'p'",
            "CREATE EXTENSION citext",
            "CREATE SCHEMA app",
            "CREATE TABLE app.t (id serial PRIMARY KEY, v citext)",
            "INSERT INTO app.t (v) VALUES ('a')",
            "ALTER TABLE app.t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
            "CREATE PUBLICATION everything FOR ALL TABLES");
    Db target = POSTGRES.create();
    target.run("ALTER DATABASE " + target.database().name() + " OWNER TO modest");

    MigrationReport report = Migrate.of(source, target.as("modest", "p")).run();

    assertThat(report.manual())
        .extracting(ObjectReport::kind)
        .containsExactlyInAnyOrder("forced row security", "publication", "role");
    assertThat(target.all("app.t")).containsExactly("1|a");
    report.manual().forEach(object -> target.run(object.suggestion()));
    assertThat(schema(target)).isEqualTo(schema(source));
  }

  @Test
  void aRoleThatTheTargetLacksIsManualWork() {
    Db source =
        POSTGRES.create(
            "CREATE ROLE absent",
            "CREATE TABLE t (id int)",
            "CREATE TABLE u (id int)",
            "ALTER TABLE t OWNER TO absent",
            "CREATE FUNCTION who() RETURNS name LANGUAGE sql SECURITY DEFINER AS 'SELECT current_user'",
            "ALTER FUNCTION who OWNER TO absent",
            "GRANT SELECT ON u TO absent, PUBLIC");
    try (PostgresServer other = PostgresServer.start("fsync=off")) {
      Db target = new Db(POSTGRES, other.createDatabase());

      MigrationReport report = Migrate.of(source, target).run();

      assertThat(report.manual()).extracting(ObjectReport::name).containsExactly("absent");
      assertThat(target.rows("SELECT proname FROM pg_proc WHERE prosecdef")).isEmpty();
      target.run(report.manual().get(0).suggestion());
      assertThat(target.rows("SELECT who()")).containsExactly("absent");
      String privileges =
          "SELECT relname, relowner::regrole, unnest(coalesce(relacl, acldefault('r', relowner))) FROM pg_class WHERE relname IN ('t', 'u')";
      assertThat(target.rows(privileges)).isEqualTo(source.rows(privileges));
    }
  }

  @Test
  void anExtensionsOwnTableGetsTheUsersRows() {
    // Only an extension's script may mark a table, so the test does it in the catalog.
    String[] extension = {
      "CREATE EXTENSION citext",
      "CREATE TABLE config (id int PRIMARY KEY, v text)",
      "ALTER EXTENSION citext ADD TABLE config",
      "UPDATE pg_extension SET extconfig = ARRAY['config'::regclass::oid], extcondition = '{WHERE id > 1}' WHERE extname = 'citext'"
    };
    Db source =
        POSTGRES
            .create(extension)
            .run(
                "INSERT INTO config VALUES (1, 'old'), (2, 'same'), (3, 'added')",
                "CREATE TABLE t (id int REFERENCES config)",
                "INSERT INTO t VALUES (3)");
    Db target = POSTGRES.create(extension).run("INSERT INTO config VALUES (1, 'new'), (2, 'same')");

    Migrate.of(source, target).runCleanly();

    assertThat(target.all("config")).containsExactly("1|new", "2|same", "3|added");
  }

  @Test
  void aSelectionLeavesOutWhatNeedsOtherTablesAndAConflictIsRefused() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE a (id serial PRIMARY KEY)",
            "CREATE TABLE b (id serial, a int REFERENCES a)",
            "CREATE VIEW v AS TABLE b",
            "CREATE COLLATION c (locale = 'C')");
    Db target = POSTGRES.create("CREATE COLLATION c (locale = 'POSIX')");
    Migrate migrate = Migrate.of(source, target).with("source.tables", List.of("a"));

    assertThat(migrate.failure()).contains("collation public.c");
    assertThat(target.tables()).isEmpty();
    target.run("DROP COLLATION c");
    migrate.runCleanly();

    assertThat(
            target.rows(
                "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relname !~ '^rowferry'"))
        .containsExactly("a", "a_id_seq", "a_pkey");
  }

  @Test
  void aDatabasesNameIsNeverReadAsConnectionOptions() {
    String name = "x' dbname='postgres";
    Database any = POSTGRES.create("CREATE DATABASE \"" + name + "\"").database();
    String url = any.url().replaceFirst("[^/]+$", URLEncoder.encode(name, UTF_8));
    Db source =
        new Db(POSTGRES, new Database(name, url, any.user(), any.password()))
            .run("CREATE TABLE t AS SELECT 7 AS id");
    Db target = POSTGRES.create();

    Migrate.of(source, target).runCleanly();

    assertThat(target.all("t")).containsExactly("7");
  }

  private static List<String> schema(Db database) {
    return client(
            "pg_dump", "--schema-only", "--exclude-table=rowferry_*", database.database().name())
        .lines()
        .filter(line -> !line.matches("\\\\(un)?restrict \\w{20,}"))
        .toList();
  }

  private static String client(String program, String... arguments) {
    try {
      Process process =
          TestServers.postgres().client(program, arguments).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.waitFor()).as(output).isZero();
      return output;
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
