package io.rowferry.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A stream without a replica stops before a table's topic would lack rows. */
class TopicGapTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  void aTableThatIsCreatedAgainStopsTheStreamUntilItIsWhitelisted(SourceServer source)
      throws Exception {
    try (StreamFixture rig = started(source)) {
      rig.source.execute("INSERT INTO t VALUES (1, 1)");
      rig.awaitTopic(topic(rig, source, "t"), 1);
      rig.stop();
      rig.source.execute("DROP TABLE t", "CREATE TABLE t(id int PRIMARY KEY)");
      for (int start = 0; start < 2; start++) {
        rig.launch();
        assertThat(rig.failure()).contains("t was dropped and created again", "\"DROP TABLE t\"");
      }
      whitelist(rig, "DROP TABLE t");
      rig.source.execute("INSERT INTO t VALUES (2)");
      assertThat(ids(rig, topic(rig, source, "t"), 2)).containsExactly(1, 2);
    }
  }

  @Test
  @Tag("long")
  void aRunningPostgresStreamNoticesATableThatIsCreatedAgain() throws Exception {
    try (StreamFixture rig = started(SourceServer.POSTGRES)) {
      rig.source.execute(
          "DROP TABLE t; CREATE TABLE t(id int PRIMARY KEY); INSERT INTO t VALUES (1)");
      assertThat(rig.failure()).contains("public.t was dropped and created again");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "MODIFY v decimal(9,0) | ALTER TABLE t ALTER COLUMN v",
        "DISCARD TABLESPACE | ALTER TABLE t DISCARD TABLESPACE"
      })
  void anAlterThatRewritesRowsStopsTheStreamUntilItIsWhitelisted(String clause, String statement)
      throws Exception {
    try (StreamFixture rig = started(SourceServer.MYSQL)) {
      rig.source.execute(
          "ALTER TABLE t ADD w int DEFAULT 5",
          "INSERT INTO t VALUES (1, 1.25, 1)",
          "ALTER TABLE t " + clause,
          "INSERT INTO later VALUES (2)");
      assertThat(rig.failure()).contains("\"" + statement + "\"", "reload");
      assertThat(ids(rig, rig.source.name() + ".t", 0)).containsExactly(1);
      assertThat(rig.topic(rig.source.name() + ".later")).isEmpty();

      whitelist(rig, statement);
      assertThat(ids(rig, rig.source.name() + ".later", 1)).containsExactly(2);
      assertThat(ids(rig, rig.source.name() + ".t", 0)).containsExactly(1);
      assertThat(rig.topic("schema-changes"))
          .filteredOn(value -> value.at("/payload/ddl").asText().endsWith(clause))
          .hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  void aNewTableWithRowsStopsTheStreamUntilItIsWhitelisted(SourceServer source) throws Exception {
    try (StreamFixture rig = started(source)) {
      rig.source.execute("CREATE TABLE u(id int PRIMARY KEY)", "INSERT INTO u VALUES (1)");
      assertThat(rig.failure())
          .contains("u had rows before it joined", "\"CREATE TABLE u\"", "kafka.snapshot");
      rig.launch();
      assertThat(rig.failure()).contains("u had rows before it joined");

      whitelist(rig, "CREATE TABLE u");
      rig.source.execute("INSERT INTO u VALUES (2)");
      rig.await(() -> ids(rig, topic(rig, source, "u"), 0).contains(2));
    }
  }

  @Test
  void eachChangeOfPostgresValuesStopsTheStreamUntilItIsWhitelisted() throws Exception {
    try (StreamFixture rig = startedWithRows()) {
      rig.source.execute("ALTER TABLE t ALTER v TYPE int USING v * 2");
      assertThat(rig.failure()).contains("\"ALTER TABLE t ALTER COLUMN v\"", "reload");

      // These happen while the stream is stopped.
      rig.source.execute(
          "ALTER TABLE t ADD w float DEFAULT random(), ADD x int GENERATED ALWAYS AS IDENTITY",
          "ALTER TABLE t DROP y, ADD y varchar(5)",
          "ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'");
      ArrayNode allowed =
          rig.part("schemaChanges").put("policy", "whitelist").putArray("statements");
      allowed.add("ALTER TABLE t ALTER COLUMN v");
      for (String statement :
          List.of(
              "ALTER TABLE t ADD COLUMN w",
              "ALTER TABLE t ADD COLUMN x",
              "ALTER TABLE t ALTER COLUMN y",
              "ALTER TYPE mood RENAME VALUE")) {
        rig.launch();
        assertThat(rig.failure()).contains("\"" + statement + "\"");
        allowed.add(statement);
      }
      rig.start();
      rig.source.execute("INSERT INTO t(id) VALUES (2)");
      assertThat(ids(rig, "public.t", 2)).containsExactly(1, 2);
    }
  }

  @Test
  void postgresChangesThatKeepTheValuesDoNotStopTheStream() throws Exception {
    try (StreamFixture rig = startedWithRows()) {
      // The stream judges each change before it commits the record of the new columns.
      int records = 1;
      rig.source.execute("ALTER TABLE t ALTER y TYPE varchar(9), ADD c int DEFAULT 5");
      rig.awaitTopic("schema-changes", 2);
      for (String change :
          List.of(
              "ALTER TYPE mood ADD VALUE 'glad' BEFORE 'sad'",
              "VACUUM FULL t",
              "CLUSTER t USING t_pkey")) {
        rig.source.execute(change, "ALTER TABLE t DROP spare" + records);
        records++;
        rig.awaitTopic("schema-changes", records + 1);
        rig.source.execute("INSERT INTO t(id) VALUES (" + records + ")");
        assertThat(ids(rig, "public.t", records)).endsWith(records);
      }
      rig.source.execute("ALTER TABLE t ADD spare1 int");
      assertThat(rig.failure()).contains("\"ALTER TABLE t ALTER COLUMN spare1\"");
    }
  }

  private static StreamFixture startedWithRows() throws Exception {
    StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, null);
    rig.source.execute(
        "CREATE TYPE mood AS ENUM ('sad')",
        "CREATE TABLE t(id int PRIMARY KEY, v int DEFAULT 0, y varchar(5), m mood, spare1 int, spare2 int, spare3 int)");
    rig.start();
    rig.source.execute("INSERT INTO t VALUES (1, 1, 'a', 'sad')");
    rig.awaitTopic("public.t", 1);
    return rig;
  }

  private static StreamFixture started(SourceServer source) throws Exception {
    StreamFixture rig = new StreamFixture(source, null);
    rig.source.execute(
        "CREATE TABLE t(id int PRIMARY KEY, v decimal(9,2))",
        "CREATE TABLE later(id int PRIMARY KEY)");
    rig.start();
    return rig;
  }

  private static void whitelist(StreamFixture rig, String statement) {
    rig.part("schemaChanges").put("policy", "whitelist").put("statements", statement);
    rig.start();
  }

  private static String topic(StreamFixture rig, SourceServer source, String table) {
    return (source == SourceServer.POSTGRES ? "public" : rig.source.name()) + "." + table;
  }

  private static List<Integer> ids(StreamFixture rig, String topic, int awaited) {
    return (awaited == 0 ? rig.topic(topic) : rig.awaitTopic(topic, awaited))
        .stream().map(value -> value.at("/payload/after/id").asInt()).toList();
  }
}
