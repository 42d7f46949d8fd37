package io.rowferry.connectors.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A run fails after the ledger has its decision and before the table has its commit. Another writer
 * then commits, and the run is resumed. The result must be that of a run which came later.
 */
class IcebergDecidedCommitTest {
  private static final String ALL = "id, kind, changed";

  /** The other writer owns the column {@code kind}. */
  @Test
  void aMergeOfSomeColumnsKeepsTheOtherWritersValues() throws IOException {
    check(
        "incremental", "id, changed", "1|theirs|10 2|<null>|20 4|theirs|4 5|theirs|50 9|theirs|9");
  }

  @Test
  void aMergeLeavesOneRowForAKeyThatBothWritersAdded() throws IOException {
    check("incremental", ALL, "1|mine|10 2|mine|20 4|theirs|4 5|mine|50 9|theirs|9");
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "append, 1|mine|10 1|theirs|1 2|mine|20 3|theirs|3 4|k1|4 4|theirs|4 5|mine|50 5|theirs|5 9|theirs|9",
    "complete, 1|mine|10 2|mine|20 4|k1|4 5|mine|50"
  })
  void anAppendAddsItsRowsOnceAndAReplacementLeavesOnlyItsOwn(String mode, String expected)
      throws IOException {
    check(mode, ALL, expected);
  }

  private static void check(String mode, String columns, String expected) throws IOException {
    try (TestRestCatalog rest =
        new TestRestCatalog(Map.of("warehouse", TestWarehouse.newFolder().toString()))) {
      TestWarehouse lake = rest.warehouse();
      Db source = IcebergJobsTest.source(4);
      Copy.of(source, lake, "t").run();
      source.run(
          "UPDATE t SET kind = 'mine', changed = 10 * id WHERE id < 3",
          "DELETE FROM t WHERE id = 3",
          "INSERT INTO t VALUES (5, 'mine', 50)");
      Copy copy = Copy.of(source, lake, "t").with("mode", mode).with("source.columns", columns);
      if (mode.equals("incremental")) {
        copy =
            copy.with("incremental.watermarkColumn", "changed")
                .with("incremental.watermarkValue", "9")
                .with("incremental.lookback", 0)
                .with("incremental.deleteMissing", true);
      }
      List<String> before = lake.rows("t");
      try (ManualRun run = new ManualRun(copy)) {
        rest.beforeCommit =
            () -> {
              throw new NotAuthorizedException("The token has expired.");
            };
        assertThatThrownBy(run::complete).hasMessageContaining("The token has expired");
      }
      assertThat(lake.rows("t")).isEqualTo(before);
      assertThat(new CommitLog(lake.open(), name -> new TableCache(() -> {})).all())
          .singleElement()
          .matches(CommitLog.StoredCommit::decided);

      OtherWriter.overwrite(
          lake, "1|theirs|1", "3|theirs|3", "4|theirs|4", "5|theirs|5", "9|theirs|9");
      long theirs = lake.table("t").currentSnapshot().snapshotId();
      copy.with("resume", true).run();

      assertThat(lake.rows("t")).containsExactly(expected.split(" ", -1));
      assertThat(lake.table("t").currentSnapshot().parentId()).isEqualTo(theirs);
      assertThat(lake.leftovers()).isEmpty();
    }
  }
}
