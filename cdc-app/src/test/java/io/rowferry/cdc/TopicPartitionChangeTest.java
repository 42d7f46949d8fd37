package io.rowferry.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A stream without a replica stops where a table's partitions gain or lose unlogged rows. */
class TopicPartitionChangeTest {
  @Test
  void aNewPartitionIsFollowedAndADroppedOneStopsTheStreamUntilItIsWhitelisted() throws Exception {
    try (StreamFixture rig = postgres()) {
      rig.start();
      rig.source.execute(
          "CREATE TABLE p3 PARTITION OF t FOR VALUES FROM (20) TO (30)",
          "INSERT INTO t VALUES (21)");
      rig.awaitTopic("public.t", 1);
      rig.stop();
      rig.source.execute(
          "CREATE TABLE p4 (LIKE t INCLUDING ALL)",
          "ALTER TABLE t ATTACH PARTITION p4 FOR VALUES FROM (30) TO (40)",
          "INSERT INTO t VALUES (2)",
          "DROP TABLE p1");
      // Neither apply nor a blocklist that lacks the statement lets it pass.
      for (boolean apply : List.of(false, true)) {
        rig.part("schemaChanges").put("apply", apply);
        rig.launch();
        assertThat(rig.failure())
            .contains("public.t was dropped or detached", "ALTER TABLE t DROP PARTITION", "reload");
      }
      // The catalog is ahead of the log, so the stream may stop before the row that came first.
      assertThat(ids(rig, "public.t", 1)).isIn(List.of(21), List.of(21, 2));

      whitelist(rig, "ALTER TABLE t DROP PARTITION");
      rig.start();
      rig.await(() -> rig.progress().warnings().toString().contains("The whitelist allows it"));
      rig.source.execute("INSERT INTO t VALUES (31)");
      assertThat(ids(rig, "public.t", 3)).containsExactly(21, 2, 31);

      rig.source.execute("DROP TABLE p3; TRUNCATE p2");
      assertThat(rig.failure()).contains("ALTER TABLE t TRUNCATE PARTITION");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ATTACH | CREATE TABLE p3 (LIKE t INCLUDING ALL); INSERT INTO p3 VALUES (21); ALTER TABLE t ATTACH PARTITION p3 FOR VALUES FROM (20) TO (30)",
        "DROP | ALTER TABLE t DETACH PARTITION p2",
        "DROP | CREATE TABLE p3 PARTITION OF t FOR VALUES FROM (20) TO (30); INSERT INTO t VALUES (21); DROP TABLE p3"
      })
  @Tag("long")
  void eachUnloggedChangeStopsARunningStream(String verb, String change) throws Exception {
    try (StreamFixture rig = postgres()) {
      rig.start();
      rig.source.execute(change);
      assertThat(rig.failure()).contains("public.t", "ALTER TABLE t " + verb + " PARTITION");
    }
  }

  @Test
  @Tag("long")
  void aTruncateOfTheWholeTableIsPublishedAndDoesNotStopTheStream() throws Exception {
    try (StreamFixture rig = postgres()) {
      rig.start();
      rig.awaitTopic("schema-changes", 1);
      rig.source.execute("TRUNCATE t", "INSERT INTO t VALUES (2)");
      assertThat(rig.awaitTopic("public.t", 2))
          .map(value -> value.at("/payload/op").asText())
          .containsExactly("t", "c");

      // The stream compares the partitions before it publishes this.
      rig.source.execute("ALTER TABLE t ADD v int");
      rig.awaitTopic("schema-changes", 2);
      rig.source.execute("INSERT INTO t VALUES (3)");
      assertThat(ids(rig, "public.t", 3)).endsWith(2, 3);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  @Tag("long")
  void eachStatementThatMovesRowsStopsTheStreamUntilItIsWhitelisted(SourceServer source)
      throws Exception {
    try (StreamFixture rig = new StreamFixture(source, null)) {
      String topic = rig.source.name() + ".t";
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY) PARTITION BY LIST (id) (PARTITION a VALUES IN (1), PARTITION b VALUES IN (2))",
          "CREATE TABLE spare(id int PRIMARY KEY)");
      rig.part("source").put("tables", "t");
      rig.start();
      rig.source.execute(
          "ALTER TABLE t ADD PARTITION (PARTITION c VALUES IN (3))",
          "INSERT INTO t VALUES (3)",
          "ALTER TABLE t DROP PARTITION a",
          "INSERT INTO t VALUES (2)",
          "ALTER TABLE t TRUNCATE PARTITION c",
          "ALTER TABLE t EXCHANGE PARTITION b WITH TABLE spare");
      assertThat(rig.failure()).contains(topic + " was dropped", "ALTER TABLE t DROP PARTITION");
      assertThat(rig.topic(topic)).hasSize(1);

      whitelist(rig, "ALTER TABLE * DROP PARTITION");
      rig.launch();
      assertThat(rig.failure()).contains("ALTER TABLE t TRUNCATE PARTITION");

      whitelist(rig, "ALTER TABLE t TRUNCATE PARTITION");
      rig.launch();
      assertThat(rig.failure()).contains("took rows from another table", "reload");
      assertThat(rig.topic(topic))
          .map(value -> value.at("/payload/after/id").asInt())
          .containsExactly(3, 2);
    }
  }

  @Test
  void aTableThatIsRenamedOntoACapturedNameStopsTheStream() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL, null)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY)",
          "CREATE TABLE spare(id int PRIMARY KEY)",
          "INSERT INTO spare VALUES (7)");
      rig.part("source").put("tables", "t");
      rig.start();
      rig.source.execute(
          "INSERT INTO t VALUES (1)",
          "RENAME TABLE t TO old, spare TO t",
          "INSERT INTO t VALUES (2)");

      assertThat(rig.failure()).contains("took rows from another table", "reload");
      assertThat(rig.topic(rig.source.name() + ".t"))
          .map(value -> value.at("/payload/after/id").asInt())
          .containsExactly(1);
    }
  }

  private static void whitelist(StreamFixture rig, String statement) {
    rig.part("schemaChanges").put("policy", "whitelist").put("statements", statement);
  }

  private static List<Integer> ids(StreamFixture rig, String topic, int records) {
    return (rig.topic(topic).size() >= records ? rig.topic(topic) : rig.awaitTopic(topic, records))
        .stream().map(value -> value.at("/payload/after/id").asInt()).toList();
  }

  private static StreamFixture postgres() throws Exception {
    StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, null);
    rig.source.execute(
        "CREATE TABLE t(id int PRIMARY KEY) PARTITION BY RANGE (id)",
        "CREATE TABLE p1 PARTITION OF t FOR VALUES FROM (0) TO (10)",
        "CREATE TABLE p2 PARTITION OF t FOR VALUES FROM (10) TO (20)",
        "INSERT INTO t VALUES (1), (11)");
    rig.part("source").put("tables", "t");
    return rig;
  }
}
