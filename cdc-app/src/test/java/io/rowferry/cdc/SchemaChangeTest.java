package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static io.rowferry.workflows.stream.TransportType.KAFKA;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.rowferry.activities.stream.StatementPolicy;
import io.rowferry.workflows.stream.SchemaChangeSpec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What becomes of changes to the source's tables themselves. */
@OnTransports(DIRECT)
class SchemaChangeTest {
  @Test
  @Tag("long")
  @OnTransports(value = KAFKA, only = true)
  void aStreamWithoutAReplicaIsDegradedWhileANewTableIsNotCaptured() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, null)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)");
      rig.part("schemaChanges").put("apply", true).put("statements", "CREATE TABLE");
      rig.start();
      rig.source.execute("CREATE TABLE late(id int PRIMARY KEY)");
      rig.await(
          () -> rig.progress().differences().toString().contains("public.late is not captured"));
    }
  }

  @ParameterizedTest
  @CsvSource({"POSTGRES,POSTGRES", "MYSQL,POSTGRES", "POSTGRES,MYSQL"})
  @OnTransports(KAFKA)
  void aColumnWithADefaultStopsTheStreamOrReachesTheOldRows(
      SourceServer source, SourceServer replica) throws Exception {
    try (StreamFixture rig = new StreamFixture(source, replica)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)", "INSERT INTO t VALUES (0)");
      rig.start();
      rig.source.execute(
          "INSERT INTO t VALUES (1)",
          "ALTER TABLE t ADD COLUMN z int NOT NULL DEFAULT 8",
          "INSERT INTO t VALUES (2,9)");
      assertThat(rig.failure())
          .contains(
              "ALTER TABLE t ADD COLUMN z", "schemaChanges.apply is off", "start the stream again");
      assertThat(rig.replicated("SELECT * FROM t ORDER BY id")).containsExactly("0", "1");

      rig.part("schemaChanges").put("apply", true);
      rig.start();
      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM t ORDER BY id"))
          .containsExactly("0|8", "1|8", "2|9");
      if (rig.usesKafka()) {
        assertThat(rig.topic("schema-changes"))
            .anyMatch(
                value ->
                    value.at("/payload/tableChanges/0/type").asText().equals("ALTER")
                        && value
                            .at("/payload/tableChanges/0/table/columns/1/name")
                            .asText()
                            .equals("z"));
      }
    }
  }

  /** Each step says how many loads it takes. */
  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  @Tag("long")
  void columnsComeWidenAndGoAndATableWhoseRowsChangedIsLoadedAgain(SourceServer server)
      throws Exception {
    boolean postgres = server == SourceServer.POSTGRES;
    String retype = postgres ? "ALTER TABLE t ALTER %s TYPE %s" : "ALTER TABLE t MODIFY %s %s";
    Map<String, Integer> steps = new LinkedHashMap<>();
    steps.put("ALTER TABLE t ADD note varchar(3); UPDATE t SET note = 'abc'", 0);
    steps.put(retype.formatted("note", "varchar(9)") + "; UPDATE t SET note = 'abcdefgh'", 0);
    steps.put("CREATE INDEX by_note ON t (note); INSERT INTO t (id) VALUES (2)", 0);
    steps.put("ALTER TABLE t DROP COLUMN gone; INSERT INTO t (id) VALUES (3)", 0);
    steps.put("ALTER TABLE t RENAME COLUMN note TO remark", 0);
    steps.put(retype.formatted("price", "decimal(10,0)"), 1);
    steps.put(
        "ALTER TABLE t ADD luck double precision DEFAULT ("
            + (postgres ? "random()" : "id * 0.5")
            + ")",
        1);
    steps.put("CREATE TABLE later(id int PRIMARY KEY); INSERT INTO later VALUES (1)", 1);
    steps.put(postgres ? "VACUUM FULL t" : "OPTIMIZE TABLE t", 0);
    steps.put(
        "ALTER TABLE t ADD five int DEFAULT 5; ALTER TABLE t ALTER five DROP DEFAULT",
        postgres ? 0 : 1);
    if (postgres) {

      steps.put("ALTER TABLE t ALTER price TYPE decimal(10,0) USING price * 100", 1);
    }
    try (StreamFixture rig = new StreamFixture(server, server)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, price decimal(10,2), gone int)",
          "INSERT INTO t VALUES (1, 1.25, 7)");
      rig.part("schemaChanges").put("apply", true);
      rig.start();
      int loads = 1;
      for (Map.Entry<String, Integer> step : steps.entrySet()) {
        rig.source.execute(step.getKey().split("; ", -1));
        int expected = loads + step.getValue();
        rig.await(() -> rig.loads.size() >= expected);
        // PostgreSQL logs no DDL, so the stream may find it only at its next heartbeat.
        String columns =
            "SELECT column_name FROM information_schema.columns WHERE table_name = 't' AND table_schema = 'public' ORDER BY 1";
        rig.await(() -> rig.replicated(columns).equals(StreamFixture.rows(rig.source, columns)));
        if (postgres) {
          // A rewrite that is first noticed together with the next step's column would cost a load.
          String file = StreamFixture.rows(rig.source, "SELECT pg_relation_filenode('t')").get(0);
          String noticed =
              "SELECT 1 FROM rowferry_ledger WHERE content LIKE '%\"storage\":\"" + file + "\"%'";
          rig.await(() -> !rig.replicated(noticed).isEmpty());
        }
        rig.assertEqual();
        assertThat(rig.loads).as(step.getKey()).hasSize(expected);
        assertThat(rig.replicated("SELECT * FROM t ORDER BY id"))
            .as(step.getKey())
            .isEqualTo(StreamFixture.rows(rig.source, "SELECT * FROM t ORDER BY id"));
        loads = expected;
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "MYSQL | /* ALTER */ dRoP /*!50000 TaBlE */ `t` | DROP TABLE",
        "POSTGRES | truncate t | TRUNCATE",
        "POSTGRES | DROP TABLE t | DROP TABLE"
      })
  @OnTransports(KAFKA)
  void theBlocklistKeepsTheReplicasRows(SourceServer source, String statement, String listed)
      throws Exception {
    try (StreamFixture rig = new StreamFixture(source, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY)", "CREATE TABLE other(id int PRIMARY KEY)");
      rig.part("schemaChanges").put("apply", true).put("policy", "Blacklist").put("publish", false);
      rig.start();
      rig.source.execute("INSERT INTO t VALUES (1)", statement);

      assertThat(rig.failure()).contains("the blocklist has " + listed);
      assertThat(rig.replicated("SELECT * FROM t")).containsExactly("1");
      if (rig.usesKafka()) {
        assertThat(rig.topic("schema-changes")).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  void aTableThatIsDroppedJustAfterItWasSeenDoesNotStopTheOthers(SourceServer source)
      throws Exception {
    try (StreamFixture rig = new StreamFixture(source, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY)",
          "CREATE TABLE brief(id int PRIMARY KEY)",
          "INSERT INTO t VALUES (1)");
      rig.beforeLoad =
          () ->
              assertThatCode(() -> rig.source.execute("DROP TABLE IF EXISTS brief"))
                  .doesNotThrowAnyException();
      rig.start();
      rig.source.execute("INSERT INTO t VALUES (2)");

      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM t ORDER BY id")).containsExactly("1", "2");
    }
  }

  @Test
  @Tag("long")
  void aChangeThatWasMadeByHandIsNotMadeAgainAndAnAllowedDropIsFollowed() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY)",
          "CREATE TABLE u(id int PRIMARY KEY)",
          "INSERT INTO t VALUES (1)");
      rig.start();
      rig.source.execute("ALTER TABLE t ADD z text DEFAULT 'old'");
      assertThat(rig.failure()).contains("make the same change");
      rig.replica.execute("ALTER TABLE t ADD z text");
      rig.start();
      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM t")).containsExactly("1|old");

      rig.stop();
      rig.part("schemaChanges").put("apply", true).put("policy", "none");
      rig.start();
      rig.source.execute("DROP TABLE u");
      rig.await(() -> rig.replicated("SELECT to_regclass('u')").equals(List.of("NULL")));
      rig.source.execute("INSERT INTO t VALUES (2)");
      rig.assertEqual();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  @Tag("long")
  void aTableThatIsDroppedAndLaterMadeAgainIsLoadedAgain(SourceServer source) throws Exception {
    try (StreamFixture rig = new StreamFixture(source, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY)", "CREATE TABLE u(id int PRIMARY KEY)");
      rig.part("schemaChanges").put("apply", true).put("policy", "none");
      rig.start();
      rig.source.execute("DROP TABLE u");
      rig.await(() -> rig.replicated("SELECT to_regclass('u')").equals(List.of("NULL")));
      rig.catchUp();

      rig.source.execute(
          "CREATE TABLE u(name varchar(9) PRIMARY KEY)", "INSERT INTO u VALUES ('a')");
      rig.await(() -> rig.loads.size() == 2);
      rig.source.execute("INSERT INTO u VALUES ('b')");

      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM u ORDER BY 1")).containsExactly("a", "b");
    }
  }

  @Test
  @Tag("long")
  @OnTransports(value = KAFKA, only = true)
  void aNewTableJoinsAStreamWithoutAReplicaByDefault() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, null)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)");
      rig.start();
      rig.source.execute("CREATE TABLE u(id int PRIMARY KEY)");
      rig.await(() -> rig.progress().tables() == 2);
      rig.source.execute("INSERT INTO u VALUES (7)");
      assertThat(rig.awaitTopic("public.u", 1))
          .map(value -> value.at("/payload/after/id").asInt())
          .containsExactly(7);
    }
  }

  @Test
  void aTruncateEmptiesNoTableWithASimilarName() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL, SourceServer.POSTGRES)) {
      String database = rig.source.name();
      for (String table : List.of(database, "users", "Users", "emptied")) {
        rig.source.execute(
            "CREATE TABLE " + table + "(id int PRIMARY KEY)",
            "INSERT INTO " + table + " VALUES (1)");
      }
      rig.part("source").putArray("tables").add(database).add("users").add("emptied");
      rig.start();

      rig.source.execute("TRUNCATE Users", "TRUNCATE TABLE " + database + ".emptied");

      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM users, " + database)).containsExactly("1|1");
      assertThat(rig.replicated("SELECT * FROM emptied")).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "blocklist | alter table * drop | ALTER TABLE t DROP COLUMN c | | true",
        "blocklist | alter table * drop | ALTER TABLE t ADD COLUMN c | | false",
        "blocklist | ALTER IGNORE | ALTER TABLE t ADD COLUMN c | SET STATEMENT a=1 FOR Alter/**/ignore table t add c int | true",
        "blocklist | ALTER TABLE t | ALTER TABLE tt ADD COLUMN c | | false",
        "whitelist | ALTER TABLE | DROP TABLE t | /* ALTER TABLE */ DROP TABLE t | true",
        "whitelist | ALTER TABLE * ADD | ALTER TABLE t DROP COLUMN b | ALTER TABLE t ADD a int, DROP b | true",
        "whitelist | alter  table | ALTER TABLE t ADD COLUMN c | | false"
      })
  void aPolicyGoesByWholeWordsWithoutCommentsOrLetterCase(
      String policy, String listed, String effect, String original, boolean refused) {
    SchemaChangeSpec settings =
        new SchemaChangeSpec(true, SchemaChangeSpec.Policy.parse(policy), List.of(listed), true);

    assertThat(
            new StatementPolicy(settings)
                .objection(List.of(effect.split(" ", -1)), requireNonNullElse(original, ""))
                .isPresent())
        .isEqualTo(refused);
  }
}
