package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.Programs;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests when a shadow table replaces a filled table, and that nothing is lost either way. */
class PostgresReplaceTest {
  private static final String TABLE = "CREATE TABLE t(id int PRIMARY KEY, v int)";
  private static final String OLD_ROW = "INSERT INTO t(id, v) VALUES (9, -9)";
  private static final String OID = "SELECT 't'::regclass::oid";

  private final Db source = create(TABLE, "INSERT INTO t VALUES (1,1),(2,2)");

  @Test
  void theShadowTableHasEverythingThatTheTableHad() {
    String owner = role();
    String reader = role();
    Db sink =
        create(
            "CREATE TABLE parent(id int PRIMARY KEY)",
            "INSERT INTO parent VALUES (-9),(1),(2)",
            """
            CREATE TABLE t(gone int, id serial CONSTRAINT the_key PRIMARY KEY WITH (fillfactor = 80),
              v int NOT NULL CONSTRAINT to_parent REFERENCES parent ON DELETE CASCADE DEFERRABLE CONSTRAINT small CHECK (v < 100),
              n int GENERATED ALWAYS AS IDENTITY (START 50 INCREMENT 5 SEQUENCE NAME "Numbers"),
              "a b" text COLLATE "C" DEFAULT 'it''s', twice int GENERATED ALWAYS AS (v * 2) STORED,
              CONSTRAINT one_v UNIQUE (v), CONSTRAINT apart EXCLUDE (id WITH =))
            WITH (fillfactor = 70, autovacuum_enabled = true, toast.autovacuum_enabled = false)""",
            "ALTER TABLE t DROP gone, ALTER v SET STATISTICS 7, ALTER v SET (n_distinct = 3), ALTER \"a b\" SET STORAGE EXTERNAL",
            "CREATE INDEX first ON t(lower(\"a b\")) WHERE v > 0",
            "CREATE INDEX second ON t(v DESC) INCLUDE (n)",
            "CREATE INDEX same ON t(v DESC) INCLUDE (n)",
            "ALTER TABLE t CLUSTER ON same, REPLICA IDENTITY USING INDEX one_v, OWNER TO " + owner,
            "COMMENT ON TABLE t IS 'rows?'",
            "COMMENT ON COLUMN t.v IS 'value'",
            "COMMENT ON INDEX same IS 'again'",
            "COMMENT ON CONSTRAINT to_parent ON t IS 'key'",
            "GRANT SELECT ON t TO " + reader + " WITH GRANT OPTION",
            "GRANT UPDATE (v) ON t TO PUBLIC",
            "GRANT USAGE ON \"Numbers\" TO " + reader,
            "ALTER DEFAULT PRIVILEGES GRANT DELETE ON TABLES TO " + reader,
            "CREATE TABLE rowferry_ledger(scope varchar(100), kind varchar(100), name varchar(100), content text, PRIMARY KEY (scope, kind, name))",
            OLD_ROW);
    for (boolean disableIndex : List.of(false, true)) {
      List<String> oid = sink.rows(OID);
      String before = dump(sink);
      Copy copy = Copy.of(source, sink, "t").with("sink.disableIndex", disableIndex);
      assertThat(copy.plan().tables().get(0).load()).contains("shadow table");
      assertThat(copy.run().replaced()).isEqualTo(disableIndex ? 2 : 1);
      assertThat(sink.rows(OID)).isNotEqualTo(oid);
      assertThat(dump(sink)).isEqualTo(before);
      sink.run("ALTER TABLE t SET WITHOUT CLUSTER", "COMMENT ON INDEX same IS NULL");
    }
    sink.run("INSERT INTO t(v) VALUES (-9)");
    assertThat(sink.all("t")).containsExactly("1|1|65|it's|2", "2|2|70|it's|4", "3|-9|75|it's|-18");
    assertThat(sink.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE VIEW w AS SELECT * FROM t",
        "CREATE TABLE child(id int REFERENCES t)",
        "CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()",
        "CREATE POLICY p ON t USING (v > 0)",
        "CREATE PUBLICATION p FOR TABLE t",
        "ALTER TABLE t DROP CONSTRAINT t_pkey; CREATE PUBLICATION p FOR ALL TABLES",
        "CREATE STATISTICS s ON id, v FROM t",
        "CREATE TABLE holder(r t[])",
        "ALTER TABLE t ADD CHECK (v > 0) NOT VALID",
        "ALTER TABLE t ADD later int DEFAULT 5"
      })
  void whatIsAddedToTheTableStaysEvenDuringTheLoad(String addition) {
    Db sink = create(TABLE, OLD_ROW);
    List<String> oid = sink.rows(OID);
    Copy copy = Copy.of(source, sink, "t");
    String before;
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0);
      before = dump(sink.run(addition));
      run.complete();
    }
    assertThat(sink.rows(OID)).isEqualTo(oid);
    assertThat(sink.rows("SELECT id, v FROM t")).isEqualTo(source.all("t"));
    copy.run();
    assertThat(dump(sink)).isEqualTo(before);
    assertThat(sink.rows("SELECT id, v FROM t")).isEqualTo(source.all("t"));
  }

  @Test
  void aSnapshotFromBeforeTheLoadStillSeesTheOldRows() throws SQLException {
    Db sink = create(TABLE, OLD_ROW);
    try (Connection reader = sink.connect();
        Statement statement = reader.createStatement()) {
      statement.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      Copy.of(source, sink, "t").run();
      ResultSet rows = statement.executeQuery("SELECT string_agg(t::text, '') FROM t");
      rows.next();
      assertThat(rows.getString(1)).isEqualTo("(9,-9)");
    }
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @Test
  void theRunsOwnSnapshotOfTheSameDatabaseDoesNotHoldTheSwapUp() {
    Db db =
        create(TABLE, OLD_ROW, "CREATE TABLE s(id int PRIMARY KEY, v int)").fill("s", 30, "n, n");
    List<String> oid = db.rows(OID);
    Copy.of(db, db, "s").with("sink.table", "t").with("chunkRows", 10).runVerified();
    assertThat(db.rows(OID)).isNotEqualTo(oid);
    assertThat(db.all("t")).isEqualTo(db.all("s"));
  }

  @Test
  void aShadowTableWhoseRowsBreakAForeignKeyIsNotSwappedIn() {
    Db sink =
        create(
            "CREATE TABLE parent(id int PRIMARY KEY)",
            "INSERT INTO parent VALUES (-9),(1)",
            "CREATE TABLE t(id int PRIMARY KEY, v int REFERENCES parent)",
            OLD_ROW);
    assertThat(Copy.of(source, sink, "t").failure()).contains("t_v_fkey", "(v) = (2)");
    assertThat(sink.all("t")).containsExactly("9|-9");
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  void aTriggerThatWouldFireForTheOldRowsRefusesTheJob() {
    Db sink =
        create(
            TABLE,
            OLD_ROW,
            "CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
            "CREATE TRIGGER keeps BEFORE DELETE ON t FOR EACH ROW EXECUTE FUNCTION keep()",
            "ALTER TABLE t ENABLE ALWAYS TRIGGER keeps");
    assertThat(Copy.of(source, sink, "t").failure()).contains("keeps", "--sink-empty-first");
    assertThat(sink.tables()).containsExactly("t");
    assertThat(sink.all("t")).containsExactly("9|-9");
  }

  @ParameterizedTest
  @ValueSource(strings = {"complete", "append", "incremental"})
  void aTriggerThatDiscardsANewRowFailsTheRun(String mode) {
    Db sink =
        create(
            TABLE,
            OLD_ROW,
            "CREATE FUNCTION discard() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
            "CREATE TRIGGER discards BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 2) EXECUTE FUNCTION discard()",
            "ALTER TABLE t ENABLE ALWAYS TRIGGER discards");
    assertThat(Copy.of(source, sink, "t").with("mode", mode).failure()).contains("discarded");
    assertThat(sink.all("t")).containsExactly("9|-9");
  }

  private static Db create(String... statements) {
    return POSTGRES.create(statements);
  }

  private String role() {
    String name = "role_" + UUID.randomUUID().toString().replace("-", "");
    source.run("CREATE ROLE " + name);
    return name;
  }

  /** The dump omits Rowferry's own tables, and the lines that contain a random key. */
  private static String dump(Db db) {
    String all =
        Programs.run(
            TestServers.postgres().client("pg_dump", "--schema-only", db.database().name()));
    return String.join(
        "",
        Stream.of(all.replaceAll("(?m)^\\\\.*", "").split("(?=--\\n-- Name: )"))
            .filter(entry -> !entry.matches("(?s)--\\n-- Name: (TABLE )?rowferry_.*"))
            .toList());
  }
}
