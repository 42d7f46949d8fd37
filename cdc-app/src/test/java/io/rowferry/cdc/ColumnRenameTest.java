package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A renamed column is renamed in the replica, with its values and its indexes. */
@OnTransports(DIRECT)
class ColumnRenameTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL", "SQLITE"})
  @Tag("long")
  void aRenameNeedsNoLoadAndTwoColumnsThatSwapNamesDo(SourceServer replica) throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, replica)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, a int, b int)", "INSERT INTO t VALUES (1, 2, 3)");
      rig.part("schemaChanges").put("apply", true);
      rig.start();
      rig.source.execute(
          "ALTER TABLE t RENAME id TO k; ALTER TABLE t RENAME a TO c; ALTER TABLE t RENAME b TO a",
          "INSERT INTO t VALUES (4, 5, 6)");
      rig.assertEqual();
      assertThat(rig.replicated("SELECT k, c, a FROM t ORDER BY k"))
          .containsExactly("1|2|3", "4|5|6");
      assertThat(rig.loads).hasSize(1);

      rig.source.execute(
          "ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME c TO a; ALTER TABLE t RENAME x TO c",
          "DELETE FROM t WHERE k = 4");
      rig.assertEqual();
      assertThat(rig.replicated("SELECT k, a, c FROM t")).containsExactly("1|2|3");
    }
  }

  @Test
  void withoutPermissionTheStreamStopsUntilTheColumnIsRenamedByHand() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, a int)", "INSERT INTO t VALUES (1, 2)");
      rig.start();
      rig.source.execute("ALTER TABLE t RENAME a TO b", "INSERT INTO t VALUES (3, 4)");
      assertThat(rig.failure()).contains("ALTER TABLE t RENAME COLUMN a TO b");
      assertThat(rig.replicated("SELECT id, a FROM t")).containsExactly("1|2");

      rig.replica.execute("ALTER TABLE t RENAME a TO b");
      rig.start();
      rig.assertEqual();
      assertThat(rig.replicated("SELECT id, b FROM t ORDER BY id")).containsExactly("1|2", "3|4");
      assertThat(rig.loads).hasSize(1);
    }
  }
}
