package io.rowferry.connectors.file;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.table.TableName;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.CleanupMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Files that someone else writes to while a run reads them or adds to them. */
class ChangingFilesTest {
  private final TestFolder folder = TestFolder.create();
  private final TestFolder csv = folder.file("t.csv");
  private final Db db =
      SQLITE.create().run("CREATE TABLE t(id int PRIMARY KEY, v int)").fill("t", 2, "n, -n");
  private final Copy append = Copy.of(db, csv, "t").with("mode", "append");

  @Test
  void aSourceIsKnownToHaveChangedThoughItsSizeAndTimeAreAsTheyWere() throws IOException {
    Db sink = SQLITE.create();
    Copy copy = Copy.of(csv.write("a\n1\n2\n"), sink).with("chunkRows", 1);
    FileTime modified = Files.getLastModifiedTime(csv.location());
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0).steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }
    Files.setLastModifiedTime(csv.write("a\n3\n4\n").location(), modified);

    assertThat(copy.with("resume", true).failure()).contains("t.csv has changed");
    copy.with("resume", false).run();

    assertThat(sink.all("t")).containsExactly("3", "4");
  }

  @Test
  void rowsAreNotAddedToAFileThatWasMadeAgainWithItsColumnsInAnotherOrder() {
    csv.write("id,v\n");
    try (ManualRun run = new ManualRun(append)) {
      run.copy(0);
      csv.write("v,id\n");

      assertThatThrownBy(run::complete).hasMessageContaining("now has the columns [v, id]");
    }
    assertThat(csv.text()).isEqualTo("v,id\n");
  }

  @ParameterizedTest
  @EnumSource(names = {"REFUSED", "INTERRUPTED"})
  void aResumeAddsNothingAfterTheMoveSucceededAndItsRecordFailed(CleanupMode ending) {
    csv.write("id,v\n");
    try (ManualRun run = new ManualRun(append.with("chunkRows", 1));
        Store<SinkSession> store =
            Connector.of("file:")
                .openSink(new StoreAddress("file://" + csv.location(), null, null, Map.of()));
        SinkSession sink = store.session()) {
      run.pending().forEach(run::copy);
      TablePlan table = new Ledger(sink, run.run().id()).tables().get(0);
      TableName staging = table.rows().target();
      sink.get(Staging.class).append(table.sink(), staging, table.rows().mapping().targets());
      run.steps().abandon(run.run(), ending);
    }
    csv.write(csv.text() + "9,9\n");
    db.run("INSERT INTO t VALUES (3, -3)");

    append.with("resume", true).run();

    assertThat(csv.text()).isEqualTo("id,v\n1,-1\n2,-2\n9,9\n");
    assertThat(folder.leftovers()).isEmpty();
  }
}
