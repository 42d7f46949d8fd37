package io.rowferry.connectors.file;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.ReplicationResult;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;
import org.duckdb.DuckDBDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Incremental jobs into a folder. DuckDB reads the files as an independent engine. */
class FeedTest {
  private final Db source =
      SQLITE.create(
          "CREATE TABLE t(id INTEGER PRIMARY KEY, region text, price decimal(9,2), v int)",
          "INSERT INTO t VALUES (1,'eu',1.5,1),(2,'a/b=c é',NULL,2),(3,NULL,3,3),(4,'',4,4)");
  private final TestFolder folder = TestFolder.create();

  private Copy job(TestFolder sink) {
    return Copy.of(source, sink, "t")
        .with("mode", "incremental")
        .with("incremental.watermarkColumn", "v")
        .with("incremental.lookback", 0)
        .with("incremental.trustLookback", true)
        .with("incremental.deleteMissing", true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv", "jsonl", "orc"})
  void runsAddUpdatesMarkersAndANewColumnAndNeverTouchAnEarlierFile(String format) {
    Copy copy = job(folder.format(format));
    copy.runVerified();
    TestFolder first = folder.file(dataFiles().get(0));
    byte[] before = first.bytes();

    source.run("UPDATE t SET price = 9.25, v = 5 WHERE id = 1", "DELETE FROM t WHERE id = 2");
    assertThat(copy.verify().equal()).isFalse();
    ReplicationResult second = copy.run();
    assertThat(List.of(second.rows(), second.deleted())).containsExactly(2L, 1L);
    assertThat(copy.run().deleted()).as("a marker is written once").isZero();

    source.run(
        "ALTER TABLE t ADD note text DEFAULT 'new'", "INSERT INTO t VALUES (2,'back',2,6,'x')");
    copy.runVerified();
    assertThat(first.bytes()).isEqualTo(before);
    assertThat(dataFiles()).hasSize(4);
    Db back = SQLITE.create();
    Copy.of(folder, back, "t").run();
    assertThat(back.rows("SELECT id, region, price + 0.0, v, note FROM t"))
        .isEqualTo(source.rows("SELECT id, region, price + 0.0, v, note FROM t"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"incremental", "append"})
  void onlyALaterRunSpeaksOfEarlierRows(String mode) {
    Copy copy =
        mode.equals("append") ? Copy.of(source, folder, "t").with("mode", mode) : job(folder);
    assertThat(copy.run().sink().summary()).isEqualTo("t now holds 4 new rows.");
    assertThat(copy.run().sink().summary()).startsWith("t holds its earlier rows, with ");
  }

  @Test
  void anotherEngineReadsPartitionsOperationsAndLoadTimes() throws SQLException {
    source.run("INSERT INTO t VALUES (5,'__HIVE_DEFAULT_PARTITION__',5,0),(6,'NULL',6,0)");
    Copy copy = job(folder.format("parquet").parameters("partitionBy=region"));
    copy.runVerified();
    source.run("UPDATE t SET region = 'us', v = 7 WHERE id = 1", "DELETE FROM t WHERE id = 2");
    copy.runVerified();

    assertThat(dataFiles()).anyMatch(path -> path.startsWith("t/region=a%2Fb%3Dc%20%C3%A9/"));
    String files =
        "read_parquet('"
            + folder.path()
            + "/t/**/*.parquet', hive_partitioning = true, union_by_name = true)";
    assertThat(
            duckDb(
                "SELECT concat_ws('|', id, region, v) FROM "
                    + files
                    + " WHERE _rowferry_op = 'delete'"))
        .containsExactly("2|a/b=c é");
    assertThat(
            duckDb(
                "SELECT concat_ws('|', id, coalesce(region, '<null>'), v) FROM "
                    + files
                    + " QUALIFY row_number() OVER (PARTITION BY id ORDER BY _rowferry_loaded_at DESC) = 1"
                    + " AND _rowferry_op <> 'delete' ORDER BY id"))
        .isEqualTo(source.rows("SELECT id, region, v FROM t"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv", "jsonl"})
  void keysThatAFileFormatsDifferentlyGetNoMarker(String format) {
    source.run(
        "DROP TABLE t",
        "CREATE TABLE t(d decimal(9,2), ts datetime, b blob, s text, v int, PRIMARY KEY (d, ts, b, s))",
        "INSERT INTO t VALUES (10,'2024-01-01 10:00:00.5',x'00ff','007',1),(1.5,'2024-01-01 10:00:00',x'','',2),(0,'2024-01-01 10:00:10',x'01','1.50',3)");
    Copy copy = job(folder.format(format));
    copy.run();
    source.run("DELETE FROM t WHERE v = 3");
    assertThat(copy.run().deleted()).isOne();
    assertThat(copy.verify().equal()).isTrue();
  }

  @Test
  void aPublishThatIsRepeatedAfterACrashAddsNothingTwice() throws SQLException {
    Copy copy = job(folder.format("parquet").parameters("partitionBy=region"));
    copy.run();
    source.run(
        "UPDATE t SET region = 'new' || id, v = 10 + id WHERE id < 3",
        "DELETE FROM t WHERE id > 2");
    // A file in place of the second new folder stops the run between two moves.
    TestFolder obstacle = folder.file("t/region=new2").write("x");
    try (ManualRun run = new ManualRun(copy)) {
      run.pending().forEach(run::copy);
      assertThatThrownBy(() -> run.steps().publish(run.run())).hasMessageContaining("region=new2");
      assertThat(dataFiles()).anyMatch(path -> path.startsWith("t/region=new1/"));
      assertThat(obstacle.location().toFile().delete()).isTrue();
      assertThat(run.complete().deleted()).isEqualTo(2);
    }
    assertThat(
            duckDb(
                "SELECT count(*) || '|' || count(DISTINCT _rowferry_loaded_at) FROM '"
                    + folder.path()
                    + "/t/**/*.parquet'"))
        .containsExactly("8|2");
    assertThat(copy.verify().equal()).isTrue();
  }

  @Test
  void aColumnThatComesBackIsWrittenForEveryRow() {
    Copy copy = job(folder);
    copy.run();
    source.run("ALTER TABLE t DROP COLUMN price");
    copy.run();
    source.run(
        "ALTER TABLE t RENAME v TO w",
        "ALTER TABLE t ADD price decimal(9,2) DEFAULT 7",
        "ALTER TABLE t ADD v int",
        "UPDATE t SET v = w",
        "ALTER TABLE t DROP COLUMN w");

    assertThat(copy.run().rows()).isEqualTo(4);
    assertThat(copy.verify().equal()).isTrue();
    assertThat(copy.run().rows()).isOne();
  }

  @Test
  void aWatermarkDoesNotPassTheRowsOfAnUnfinishedLoad() {
    job(folder).run();
    Copy onward =
        Copy.of(folder, SQLITE.create(), "t")
            .with("mode", "incremental")
            .with("incremental.watermarkColumn", "v")
            .with("incremental.lookback", 0);

    assertThat(onward.run().warnings()).anyMatch(text -> text.contains("one after another"));
    assertThat(onward.run().rows()).isEqualTo(4);
  }

  @Test
  void aRemovedFeedIsLoadedWhole() throws IOException {
    Copy copy = job(folder);
    copy.run();
    FileUtils.deleteDirectory(folder.path().resolve("t").toFile());
    assertThat(copy.run().rows()).isEqualTo(4);
    assertThat(copy.run().rows()).isOne();
  }

  @Test
  void aJobThatCanAddToAFileStillDoes() {
    Copy copy = Copy.of(source, folder, "t").with("mode", "incremental");
    copy.run();
    copy.with("incremental.watermarkColumn", "v").with("incremental.watermarkValue", "3").run();
    assertThat(folder.file("t.csv").text().lines()).hasSize(6);
    assertThat(dataFiles()).isEmpty();
    assertThat(job(folder).failure()).contains("t.csv holds the same table");
  }

  @Test
  void whatWouldSpoilAFeedIsRefused() {
    assertThat(job(folder.parameters("partitionBy=nope")).failure()).contains("no column nope");
    assertThat(job(folder.parameters("partitionBy=price")).failure())
        .contains("cannot name a folder");
    assertThat(job(folder.file("t.csv").parameters("feed=true")).failure())
        .contains("need a folder");
    assertThat(job(folder).with("source.where", "id > 1").failure()).contains("--source-query");
    assertThat(job(folder).with("source.columns", "region, v").failure()).contains("--key-columns");
    assertThat(
            job(folder)
                .with("source.columns", "1 AS k, v")
                .with("keyColumns", List.of("k"))
                .failure())
        .contains("more than one row with (k) = (1)");
    assertThat(dataFiles()).isEmpty();

    job(folder).run();
    assertThat(Copy.of(source, folder, "t").failure()).contains("only --mode incremental");
    assertThat(job(folder.format("parquet")).failure()).contains("file type .csv");
    assertThat(job(folder).with("keyColumns", List.of("v")).failure()).contains("the key [id]");
    assertThat(job(folder.parameters("partitionBy=region")).failure())
        .contains("partition columns");
    assertThat(dataFiles()).hasSize(1);
  }

  @Test
  void theSorterKeepsTheLastRowOfEachKeyAcrossManyMerges() {
    Map<Integer, Integer> expected = new TreeMap<>();
    Random random = new Random(1);
    try (FeedRowSorter sorter = new FeedRowSorter(400)) {
      for (int n = 0; n < 8000; n++) {
        int key = random.nextInt(250);
        boolean marker = random.nextInt(4) == 0;
        sorter.add(
            new byte[] {(byte) key}, marker ? PackedRows.NONE : String.valueOf(n).getBytes(UTF_8));
        expected.put(key, marker ? -1 : n);
      }
      List<Integer> found = new ArrayList<>();
      sorter
          .latestRows()
          .forEachRemaining(row -> found.add(Integer.valueOf(new String(row, UTF_8))));
      assertThat(found).isEqualTo(expected.values().stream().filter(n -> n >= 0).toList());
    }
  }

  private List<String> dataFiles() {
    return folder.contents().stream().filter(path -> path.matches("t/.*Z-\\d+\\..*")).toList();
  }

  private static List<String> duckDb(String query) throws SQLException {
    Properties properties = new Properties();
    properties.put("autoinstall_known_extensions", "false");
    try (Connection connection = new DuckDBDriver().connect("jdbc:duckdb:", properties);
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(result.getString(1));
      }
      return rows;
    }
  }
}
