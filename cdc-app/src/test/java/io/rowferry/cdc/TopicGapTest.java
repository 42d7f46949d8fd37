package io.rowferry.cdc;

import static org.assertj.core.api.Assertions.assertThat;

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
