package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

@OnTransports(value = DIRECT, only = true)
class DuckDbReplicaTest {
  @Test
  void aDeadLetterThatIsRefusedAgainLeavesTheOldRow() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.DUCKDB)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, d numeric(9,2))", "INSERT INTO t VALUES (1,1),(2,2)");
      rig.start();
      rig.source.execute("UPDATE t SET d = 'NaN' WHERE id = 1");
      rig.await(() -> rig.progress().deadLetters() == 1);
      assertThat(rig.commands().deadLetters(true).letters()).hasSize(1);
      assertThat(rig.replicated("SELECT * FROM t ORDER BY 1")).containsExactly("1|1.00", "2|2.00");
    }
  }

  @Test
  void rowsAndColumnsAreFollowedAcrossARestart() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.DUCKDB)) {
      rig.part("schemaChanges").put("apply", true);
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, v int, at timestamptz, big text)",
          "ALTER TABLE t ALTER big SET STORAGE EXTERNAL",
          "INSERT INTO t SELECT n, n, now(), repeat('x', 3000) FROM generate_series(1, 20) n",
          "CREATE TABLE loose(v int, s text)",
          "ALTER TABLE loose REPLICA IDENTITY FULL",
          "INSERT INTO loose VALUES (1, NULL), (1, NULL), (1, NULL), (2, 'a')");
      rig.start();
      rig.source.execute(
          "UPDATE t SET v = -v WHERE id < 10",
          "UPDATE t SET id = id + 100 WHERE id > 15",
          "DELETE FROM t WHERE id = 3",
          "DELETE FROM loose WHERE ctid IN (SELECT ctid FROM loose WHERE v = 1 LIMIT 2)",
          "UPDATE loose SET s = 'b' WHERE v = 2");
      rig.assertEqual();
      rig.stop();
      rig.source.execute(
          "INSERT INTO t VALUES (3, 0, 'infinity', '')", "UPDATE t SET big = 'short' WHERE id = 4");
      rig.start();
      rig.catchUp();
      rig.source.execute(
          "ALTER TABLE t ADD more int DEFAULT 7", "UPDATE t SET more = 8 WHERE id = 1");
      rig.assertEqual();
      assertThat(
              rig.replicated(
                  "SELECT id, v, length(big), more FROM t WHERE id IN (1, 3, 4, 120) ORDER BY id"))
          .containsExactly("1|-1|3000|8", "3|0|0|7", "4|-4|5|7", "120|20|3000|7");
      assertThat(rig.replicated("SELECT * FROM loose ORDER BY v")).containsExactly("1|NULL", "2|b");
    }
  }
}
