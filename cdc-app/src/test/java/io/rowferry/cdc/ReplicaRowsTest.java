package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import io.rowferry.workflows.stream.StreamProgress;
import java.util.List;
import org.bson.Document;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a replica already holds is not lost to a stream. */
@OnTransports(DIRECT)
class ReplicaRowsTest {
  private static final String TABLE = "CREATE TABLE t(id int PRIMARY KEY, v int)";
  private static final String ROWS = "SELECT * FROM t ORDER BY id";

  @Test
  void aTableWithRowsIsRefusedUnlessTheDocumentSaysToReplaceThem() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(TABLE, "INSERT INTO t VALUES (1, 1)");
      rig.replica.execute(TABLE, "INSERT INTO t VALUES (9, 9)");
      assertThat(rig.check().problems().toString())
          .contains("has rows in public.t", "replica.replace");
      rig.launch();
      assertThat(rig.failure()).contains("has rows in public.t");
      assertThat(rig.replicated(ROWS)).containsExactly("9|9");

      rig.part("replica").put("replace", true);
      rig.start();
      assertThat(rig.replicated(ROWS)).containsExactly("1|1");

      rig.stop();
      rig.part("replica").put("replace", false);
      rig.commands().forgetStream(true);
      assertThat(rig.check().problems()).as("its own rows, after starting over").isEmpty();
      rig.commands().forgetStream(false);
      assertThat(rig.check().problems()).as("after it was deleted").hasSize(1);
    }
  }

  @Test
  @Tag("long")
  void aTableThatJoinsLaterDoesNotReplaceRowsEither() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute("CREATE TABLE first(id int PRIMARY KEY)");
      rig.replica.execute(TABLE, "INSERT INTO t VALUES (9, 9)");
      rig.part("schemaChanges").put("apply", true);
      rig.start();
      rig.source.execute(TABLE);
      rig.await(() -> rig.progress().differences().toString().contains("has rows in public.t"));
      assertThat(rig.replicated(ROWS)).containsExactly("9|9");
    }
  }

  @Test
  void oppositeStreamsAndLongerCyclesAreRefused() throws Exception {
    try (StreamFixture ab = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES);
        StreamFixture bc = new StreamFixture(ab.replica, SourceServer.POSTGRES.newDatabase());
        StreamFixture ba = new StreamFixture(ab.replica, ab.source);
        StreamFixture ca = new StreamFixture(bc.replica, ab.source)) {
      for (StreamFixture rig : List.of(ab, bc, ca)) {
        rig.source.execute(TABLE, "CREATE TABLE u(id int PRIMARY KEY)");
      }
      assertThat(ba.check(ab, bc).problems().toString()).contains("through the stream " + ab.name);
      assertThat(ca.check(bc, ab).problems().toString())
          .contains("through the streams " + ab.name + ", " + bc.name);
      assertThat(bc.check(ab).problems()).as("a chain").isEmpty();

      ab.part("source").put("tables", "t");
      ba.part("source").put("tables", "u");
      assertThat(ba.check(ab).problems()).as("different tables").isEmpty();

      ab.part("source").put("tables", "t,u,dropped");
      assertThat(ba.check(ab).problems().toString())
          .as("the other stream lists a table that its source no longer has")
          .contains("The stream " + ab.name + " reads", "dropped");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  void aReloadThatFailsKeepsTheOldRows(SourceServer replica) throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, replica)) {
      rig.source.execute(TABLE, "INSERT INTO t VALUES (1, 1), (2, 2)");
      rig.part("schemaChanges").put("apply", true);
      rig.start();
      rig.replica.execute("ALTER TABLE t ADD CONSTRAINT small CHECK (v < 150)");
      rig.source.execute("ALTER TABLE t ALTER v TYPE bigint USING v * 100");
      assertThat(rig.failure()).contains("small");
      assertThat(rig.replicated(ROWS)).containsExactly("1|1", "2|2");

      rig.replica.execute("ALTER TABLE t DROP CONSTRAINT small");
      rig.start();
      assertThat(rig.replicated(ROWS)).containsExactly("1|100", "2|200");
    }
  }

  @ParameterizedTest
  @CsvSource({"POSTGRES,POSTGRES", "MYSQL,MYSQL", "MYSQL,SQLITE"})
  @Tag("long")
  void aParentAndATableWithoutAKeyAreReloadedOverTheirOldRows(
      SourceServer source, SourceServer replica) throws Exception {
    try (StreamFixture rig = new StreamFixture(source, replica)) {
      rig.source.execute(
          TABLE,
          "CREATE TABLE child(id int PRIMARY KEY, t int, FOREIGN KEY (t) REFERENCES t (id))",
          "CREATE TABLE loose(v int)",
          "INSERT INTO t VALUES (1, 1)",
          "INSERT INTO child VALUES (1, 1)",
          "INSERT INTO loose VALUES (1)");
      if (source == SourceServer.POSTGRES) {
        rig.source.execute("ALTER TABLE loose REPLICA IDENTITY FULL");
      }
      rig.start();
      rig.stop();
      rig.commands().forgetTables(List.of("t", "loose"));
      rig.source.execute("UPDATE t SET v = 2", "INSERT INTO loose VALUES (2)");
      rig.start();
      rig.source.execute("INSERT INTO loose VALUES (3)");
      rig.assertEqual();
      assertThat(rig.replicated("SELECT v FROM t JOIN child ON child.t = t.id"))
          .containsExactly("2");
      assertThat(rig.replicated("SELECT v FROM loose ORDER BY v")).containsExactly("1", "2", "3");
    }
  }

  @Test
  @Tag("long")
  void aColumnThatNoDocumentHasAFieldForIsRefusedAndNeverSetToNull() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MONGO, SourceServer.POSTGRES);
        MongoClient client = MongoClients.create(rig.source.url())) {
      MongoCollection<Document> source = client.getDatabase(rig.source.name()).getCollection("t");
      source.insertOne(Document.parse("{_id: 1, v: 1, w: 1}"));
      rig.replica.execute("CREATE TABLE t(_id int PRIMARY KEY, v int, w int, note text)");
      assertThat(rig.check().problems()).singleElement().asString().contains("to NULL: note.");

      rig.replica.execute("ALTER TABLE t DROP note");
      rig.start();
      source.replaceOne(Document.parse("{_id: 1}"), Document.parse("{v: 2}"));
      rig.catchUp();
      rig.replica.execute("ALTER TABLE t ADD note text DEFAULT 'mine'");
      source.replaceOne(Document.parse("{_id: 1}"), Document.parse("{v: 3}"));
      assertThat(rig.failure()).contains("to NULL: note.");
      assertThat(rig.replicated("SELECT * FROM t")).containsExactly("1|2|NULL|mine");

      // A column may be added by hand for a new field.
      rig.replica.execute("ALTER TABLE t DROP note", "ALTER TABLE t ADD late int");
      source.insertOne(Document.parse("{_id: 2, late: 5}"));
      rig.start();
      rig.catchUp();
      assertThat(rig.replicated("SELECT * FROM t ORDER BY 1"))
          .containsExactly("1|3|NULL|NULL", "2|NULL|NULL|5");
    }
  }

  @Test
  @Tag("long")
  void aTypeThatTheOldRowsDoNotFitStopsTheStreamWithThemIntact() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'abc')");
      rig.part("schemaChanges").put("apply", true);
      rig.start();
      rig.source.execute("ALTER TABLE t ALTER v TYPE int USING length(v)");
      assertThat(rig.failure()).contains("change, empty or drop public.t");
      assertThat(rig.replicated(ROWS)).containsExactly("1|abc");

      rig.replica.execute("DROP TABLE t");
      rig.start();
      rig.assertEqual();
      assertThat(rig.replicated(ROWS)).containsExactly("1|3");
    }
  }

  @Test
  @Tag("long")
  void betweenTwoReloadsTheStreamIsNotRunningAndReadersSeeRows() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(
          TABLE,
          "INSERT INTO t VALUES (1, 1)",
          "CREATE TABLE u (LIKE t INCLUDING ALL)",
          "INSERT INTO u VALUES (1, 1)");
      rig.start();
      rig.source.execute(
          "ALTER TABLE t ALTER v TYPE int USING v + 1; ALTER TABLE u ALTER v TYPE int USING v + 1");
      rig.await(() -> rig.loads.size() > 1);
      rig.await(
          () -> {
            assertThat(rig.replicated("SELECT id FROM t")).containsExactly("1");
            assertThat(rig.replicated("SELECT id FROM u")).containsExactly("1");
            return rig.progress().phase() == StreamProgress.Phase.STREAMING;
          });
      assertThat(rig.replicated("SELECT t.v, u.v FROM t, u")).containsExactly("2|2");
    }
  }

  @Test
  void aTableThatIsGoneAtTheStartHasItsLastChangesAppliedAndItsDropJudged() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(TABLE, "CREATE TABLE u(id int PRIMARY KEY)");
      rig.start();
      rig.stop();
      rig.source.execute("INSERT INTO t VALUES (1, 1)", "DROP TABLE t");
      rig.launch();
      assertThat(rig.failure()).contains("DROP TABLE t");
      assertThat(rig.replicated(ROWS)).containsExactly("1|1");

      rig.part("source").put("exclude", "t");
      rig.start();
      assertThat(rig.progress().warnings().toString()).contains("public.t is no longer captured");
      assertThat(rig.progress().differences()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"POSTGRES,POSTGRES", "MYSQL,MYSQL"})
  void anUpdateKeepsAColumnThatOnlyTheReplicaHas(SourceServer source, SourceServer replica)
      throws Exception {
    try (StreamFixture rig = new StreamFixture(source, replica)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, v int UNIQUE)",
          "INSERT INTO t VALUES (1, 0), (2, 2), (3, 3)");
      rig.start();
      rig.source.execute("UPDATE t SET v = 1 WHERE id = 1");
      rig.catchUp();
      rig.replica.execute(
          "ALTER TABLE t ADD note varchar(9) DEFAULT 'new'",
          "UPDATE t SET note = concat('was ', id)");
      rig.source.execute(
          "UPDATE t SET v = 0 WHERE id = 1",
          "UPDATE t SET v = 1 WHERE id = 2",
          "UPDATE t SET v = 2, id = 7 WHERE id = 1",
          "DELETE FROM t WHERE id = 3",
          "INSERT INTO t VALUES (3, 3)",
          "UPDATE t SET v = 4 WHERE id = 3");
      assertThat(rig.catchUp().deadLetters()).isZero();
      assertThat(rig.replicated(ROWS)).containsExactly("2|1|was 2", "3|4|new", "7|2|was 1");

      rig.replica.execute(
          "ALTER TABLE t ADD CONSTRAINT small CHECK (v < 10)", "DELETE FROM t WHERE id = 3");
      rig.source.execute("UPDATE t SET v = v + 10 WHERE id < 7");
      assertThat(rig.catchUp().deadLetters()).isEqualTo(2);
      rig.replica.execute("ALTER TABLE t DROP CONSTRAINT small");
      assertThat(rig.commands().deadLetters(true).letters()).isEmpty();
      assertThat(rig.replicated(ROWS)).containsExactly("2|11|was 2", "3|14|new", "7|2|was 1");
    }
  }

  @Test
  void aReloadStopsBeforeItLosesTheValuesOfAColumnThatOnlyTheReplicaHas() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(TABLE, "INSERT INTO t VALUES (1, 1)");
      rig.part("schemaChanges").put("apply", true);
      rig.start();
      rig.replica.execute(
          "ALTER TABLE t ADD note text, ADD unused text", "UPDATE t SET note = 'a'");
      rig.source.execute("ALTER TABLE t ALTER v TYPE bigint USING v * 100");
      assertThat(rig.failure()).contains("that only it has: note.", "replica.replace");
      assertThat(rig.replicated(ROWS)).containsExactly("1|1|a|NULL");

      rig.part("replica").put("replace", true);
      rig.start();
      assertThat(rig.replicated(ROWS)).containsExactly("1|100|NULL|NULL");
    }
  }

  @Test
  void aTableWithoutAKeyIsRefusedIfTheReplicaHasColumnsOfItsOwn() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute("CREATE TABLE t(v int)", "ALTER TABLE t REPLICA IDENTITY FULL");
      rig.replica.execute("CREATE TABLE t(v int, note text)");
      assertThat(rig.check().problems().toString()).contains("only the replica has: note");
    }
  }
}
