package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Changes of a PostgreSQL source that its log has no rows for. */
@OnTransports(DIRECT)
class UnloggedChangeTest {
  private static final String ROWS = "SELECT * FROM t ORDER BY id";

  @Test
  void enumLabelsThatAreAddedOrRenamedReachTheReplica() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TYPE mood AS ENUM ('sad')",
          "CREATE TABLE t(id int PRIMARY KEY, m mood)",
          "CREATE TABLE u(id int PRIMARY KEY, ms mood[])",
          "INSERT INTO t VALUES (1, 'sad')");
      rig.part("replica").put("retries", 0);
      rig.start();
      rig.source.execute(
          "ALTER TYPE mood ADD VALUE 'glad'",
          "INSERT INTO t VALUES (2, 'glad')",
          "ALTER TYPE mood ADD VALUE 'it''s' BEFORE 'sad'",
          "INSERT INTO u VALUES (1, '{it''s,sad}')");
      rig.assertEqual();
      assertThat(rig.replicated(ROWS)).containsExactly("1|sad", "2|glad");
      assertThat(rig.loads).hasSize(1);

      rig.source.execute(
          "INSERT INTO t VALUES (3, 'sad')",
          "ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'",
          "INSERT INTO t VALUES (4, 'blue')");
      rig.await(() -> rig.replicated(ROWS).equals(List.of("1|blue", "2|glad", "3|blue", "4|blue")));
      rig.assertEqual();
      assertThat(rig.replicated("SELECT enum_range(NULL::mood)"))
          .containsExactly("{it's,blue,glad}");
    }
  }

  @Test
  @Tag("long")
  void aRenamedLabelReachesAReplicaThatHoldsLabelsAsText() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.MYSQL)) {
      rig.source.execute(
          "CREATE TYPE mood AS ENUM ('sad')",
          "CREATE TABLE t(id int PRIMARY KEY, m mood)",
          "INSERT INTO t VALUES (1, 'sad')");
      rig.start();
      rig.source.execute("ALTER TYPE mood ADD VALUE 'glad'", "INSERT INTO t VALUES (2, 'glad')");
      rig.assertEqual();
      rig.source.execute("ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'");
      rig.await(() -> rig.replicated(ROWS).equals(List.of("1|blue", "2|glad")));
    }
  }

  @Test
  void aDroppedAndAnAttachedPartitionAreFollowedAndANewOneCostsNoLoad() throws Exception {
    try (StreamFixture rig = partitioned()) {
      rig.start();
      rig.stop();
      rig.source.execute(
          "CREATE TABLE p3 PARTITION OF t FOR VALUES FROM (20) TO (30)",
          "INSERT INTO t VALUES (21)",
          "CREATE TABLE p4 (LIKE t INCLUDING ALL)",
          "ALTER TABLE t ATTACH PARTITION p4 FOR VALUES FROM (30) TO (40)");
      rig.start();
      rig.assertEqual();
      assertThat(rig.loads).hasSize(1);

      rig.source.execute(
          "DROP TABLE p1",
          "CREATE TABLE p5 (LIKE t INCLUDING ALL); INSERT INTO p5 VALUES (41); ALTER TABLE t ATTACH PARTITION p5 FOR VALUES FROM (40) TO (50)");
      rig.await(() -> rig.replicated(ROWS).equals(List.of("11", "21", "41")));
    }
  }

  @Test
  @Tag("long")
  void eachChangeOfPartitionsIsFollowedOnItsOwn() throws Exception {
    try (StreamFixture rig = partitioned()) {
      rig.start();
      for (String change :
          List.of(
              "CREATE TABLE p3 (LIKE t INCLUDING ALL); INSERT INTO p3 VALUES (21); ALTER TABLE t ATTACH PARTITION p3 FOR VALUES FROM (20) TO (30)",
              "TRUNCATE p1",
              "ALTER TABLE t DETACH PARTITION p2",
              "ALTER TABLE t DETACH PARTITION p3; INSERT INTO p3 VALUES (22); ALTER TABLE t ATTACH PARTITION p3 FOR VALUES FROM (20) TO (30)",
              "CREATE TABLE p4 PARTITION OF t FOR VALUES FROM (30) TO (40); INSERT INTO t VALUES (31); DROP TABLE p4")) {
        rig.source.execute(change);
        rig.catchUp();
        rig.await(() -> rig.replicated(ROWS).equals(StreamFixture.rows(rig.source, ROWS)));
        rig.assertEqual();
      }
      assertThat(rig.replicated(ROWS)).containsExactly("21", "22");
    }
  }

  @Test
  @Tag("long")
  void aCapturedTableThatBecomesAPartitionIsFollowedThroughItsParent() throws Exception {
    try (StreamFixture rig = partitioned()) {
      rig.source.execute("CREATE TABLE p3 (LIKE t INCLUDING ALL)", "INSERT INTO p3 VALUES (21)");
      rig.part("source").put("tables", "*");
      rig.start();
      rig.source.execute(
          "ALTER TABLE t ATTACH PARTITION p3 FOR VALUES FROM (20) TO (30)",
          "INSERT INTO p3 VALUES (22)");
      rig.await(() -> rig.replicated(ROWS).equals(List.of("1", "11", "21", "22")));
      assertThat(rig.progress().warnings())
          .anyMatch(warning -> warning.contains("p3 is no longer captured"));
    }
  }

  @Test
  @Tag("long")
  void aBlocklistKeepsTheRowsOfADroppedPartition() throws Exception {
    try (StreamFixture rig = partitioned()) {
      rig.part("schemaChanges").put("apply", true).put("statements", "ALTER TABLE * DROP");
      rig.start();
      rig.source.execute("DROP TABLE p1");
      assertThat(rig.failure()).contains("ALTER TABLE t DROP PARTITION", "reload the table");
      assertThat(rig.replicated(ROWS)).containsExactly("1", "11");
    }
  }

  @Test
  @Tag("long")
  void aLedgerFromBeforePartitionsAndLabelsWereRecordedContinuesWithoutALoad() throws Exception {
    try (StreamFixture rig = partitioned()) {
      rig.source.execute("CREATE TYPE mood AS ENUM ('sad')", "ALTER TABLE t ADD m mood");
      rig.start();
      rig.stop();
      rig.replica.execute(
          "UPDATE rowferry_ledger SET content = content::jsonb #- '{source,partitions}' #- '{source,enums}' WHERE scope LIKE 'stream %' AND kind = 'table'");
      rig.source.execute("ALTER TYPE mood ADD VALUE 'glad'", "INSERT INTO t VALUES (2, 'glad')");
      rig.start();
      rig.await(() -> rig.replicated(ROWS).equals(List.of("1|NULL", "2|glad", "11|NULL")));
      rig.await(
          () ->
              !rig.replicated("SELECT 1 FROM rowferry_ledger WHERE content LIKE '%\"logged\"%'")
                  .isEmpty());
      assertThat(rig.loads).hasSize(1);

      rig.source.execute("DROP TABLE p2");
      rig.await(() -> rig.replicated(ROWS).equals(List.of("1|NULL", "2|glad")));
    }
  }

  private static StreamFixture partitioned() throws Exception {
    StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES);
    rig.source.execute(
        "CREATE TABLE t(id int PRIMARY KEY) PARTITION BY RANGE (id)",
        "CREATE TABLE p1 PARTITION OF t FOR VALUES FROM (0) TO (10)",
        "CREATE TABLE p2 PARTITION OF t FOR VALUES FROM (10) TO (20)",
        "INSERT INTO t VALUES (1), (11)");
    rig.part("source").put("tables", "t");
    return rig;
  }
}
