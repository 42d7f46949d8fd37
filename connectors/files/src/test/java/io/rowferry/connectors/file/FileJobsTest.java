package io.rowferry.connectors.file;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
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
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests whole jobs that have a file as their source or sink. */
class FileJobsTest {
  private final TestFolder folder = TestFolder.create();
  private final TestFolder csv = folder.file("t.csv");

  private static Db sqlite(String... statements) {
    return SQLITE.create().run(statements);
  }

  private static Db numbers(int rows) {
    return sqlite("CREATE TABLE t(id int PRIMARY KEY, v int)").fill("t", rows, "n, n");
  }

  @Test
  void aFileNeedsNoOptionsAndGetsATableOfItsNameAndTypes() {
    Db sink = POSTGRES.create();
    csv.write(
        "id,zip,price,day,ok,note\n1,007,1.50,31/12/2024,TRUE,\"\"\n2,10115,,01/02/2024,false,\n");
    assertThat(Copy.of(csv, sink).with("verify", true).run().verification().equal()).isTrue();
    assertThat(sink.all("t"))
        .containsExactly("1|007|1.50|2024-12-31|t|", "2|10115|<null>|2024-02-01|f|<null>");
    assertThat(sink.rows("SELECT DISTINCT pg_typeof(id), pg_typeof(price), pg_typeof(day) FROM t"))
        .containsExactly("bigint|numeric|date");
  }

  @Test
  void aValueThatIsNoNumberIsNamedByLineAndColumnOrSetAside() {
    Db sink = POSTGRES.create().run("CREATE TABLE t(id int, n int)");
    Copy copy = Copy.of(csv.write("ID,N\n1,5\n2,five\n"), sink);
    assertThat(copy.failure()).contains("line 3 of t.csv", "column n", "'five' is not a number");
    copy.with("maxRejects", 1).run();
    assertThat(sink.all("t")).containsExactly("1|5");
  }

  @Test
  void quotedLinesSurviveThreeWorkersAndARaggedRowIsRefused() {
    String text = "id,s\n1,\"up\ndown\"\n2,\"x,\"\"y\"\"\"\n3, pad \n";
    TestFolder out = folder.file("out.csv").parameters("format.recordSeparator=LF");
    Copy copy = Copy.of(csv.write(text), out).with("jobs", 3).with("chunkRows", 1);
    try (ManualRun run = new ManualRun(copy)) {
      assertThat(run.outline().chunks()).isEqualTo(3);
      run.copy(2, 0, 1).complete();
    }
    String written = text.replace(" pad ", "\" pad \"");
    assertThat(out.text()).isEqualTo(written);
    csv.write(text + "4,a,b\n");
    assertThat(copy.failure()).contains("Line 6 has 3 fields", "column s");
    assertThat(out.text()).isEqualTo(written);
  }

  @Test
  void aRowOfNullsIsNoEmptyRow() {
    Db source = sqlite("CREATE TABLE t(a int, b text)", "INSERT INTO t VALUES (1,''),(NULL,NULL)");
    Db back = sqlite();
    Copy.of(source, csv, "t").run();
    Copy.of(csv, back).run();
    assertThat(back.all("t")).isEqualTo(source.all("t"));
    csv.write("a,b\n");
    assertThat(Copy.of(source, csv, "t").with("mode", "append").failure())
        .contains("format.ignoreEmptyLines=false");
  }

  @Test
  void theSelectListNamesTheFieldsOfAHeaderlessFileAndPicksFromAHeader() {
    Db sink = sqlite("CREATE TABLE t(a int, b int)");
    TestFolder headerless = csv.parameters("format.firstRecordAsHeader=false").write("1,2\n");
    Copy.of(headerless, sink).with("source.columns", "B, A").run();
    assertThat(sink.all("t")).containsExactly("2|1");
    Copy.of(headerless, sink).with("transforms", List.of("a=trim")).run();
    assertThat(sink.all("t")).containsExactly("1|2");
    csv.write("x,b\n3,4\n");
    Copy.of(csv, sink).with("source.columns", "b").run();
    assertThat(sink.all("t")).containsExactly("<null>|4");
    Copy.of(csv, sink).with("source.columns", "a, \"b\"").run();
    assertThat(sink.all("t")).containsExactly("3|4");
    assertThat(Copy.of(csv, sink).with("source.columns", "b, a").failure())
        .contains("no column a; its header has x, b");
  }

  @Test
  void aPatternMakesOneTableOfFilesThatAreSavedDifferently() {
    folder.file("2024/sales_1.csv").write("id,day\n1,01/02/2024\n");
    folder.file("2025/q/sales_2.csv").write("\ufeffDAY;ID\r\n31/12/2025;2\r\n");
    folder.file("other.csv").write("x\n1\n");
    Db sink = sqlite();
    Copy copy = Copy.of(folder.file("**/sales_*.csv"), sink);
    copy.run();
    assertThat(sink.all("sales")).containsExactly("1|2024-02-01", "2|2025-12-31");
    folder.file("sales_3.csv").write("id,day,more\n3,2024-01-01,x\n");
    assertThat(copy.failure()).contains("sales_3.csv", "not those of the first file");
  }

  @Test
  void aFolderHasAFileForEachTableWhateverItsName() {
    Db source =
        sqlite(
            "CREATE TABLE \"../a:b\"(v int)",
            "CREATE TABLE \"v1.2\"(v text)",
            "INSERT INTO \"../a:b\" VALUES (1)");
    TestFolder gzip = folder.parameters("compression=gzip");
    assertThat(
            Copy.of(source, gzip)
                .with("source.tables", List.of("*"))
                .with("verify", true)
                .run()
                .verification()
                .equal())
        .isTrue();
    assertThat(folder.contents()).containsExactly("%2E.%2Fa%3Ab.csv.gz", "v1.2.csv.gz");
    Db back = sqlite();
    Copy.of(folder, back).with("source.tables", List.of("*")).run();
    assertThat(back.all("\"../a:b\"")).containsExactly("1");
    Copy.of(folder, folder.file("one.jsonl"), "v1.2").run();
    assertThat(folder.file("one.jsonl").text()).isEmpty();
  }

  @Test
  void rowsAreAddedInTheFilesOwnOrderAndLineEnds() throws IOException {
    Files.setPosixFilePermissions(
        csv.write("V,ID\n7,0").location(), PosixFilePermissions.fromString("rw-------"));
    Copy copy = Copy.of(numbers(1).run("UPDATE t SET v = 5"), csv, "t").with("mode", "incremental");
    assertThat(copy.run().warnings()).anyMatch(text -> text.contains("will be there twice"));
    assertThat(csv.text()).isEqualTo("V,ID\n7,0\n5,1\n");
    assertThat(Files.getPosixFilePermissions(csv.location())).hasSize(2);
    csv.write("id,w\n");
    assertThat(copy.failure()).contains("[id, v] cannot be added to t.csv, which has [id, w]");
    csv.write("id;v\n");
    assertThat(copy.failure()).contains("format.delimiter");
  }

  @Test
  void rowsAreAddedOnceThoughTheProcessDiesBetweenTheMoveAndItsRecord() {
    Copy copy = Copy.of(numbers(2), csv.write("id,v\n"), "t").with("mode", "append");
    try (ManualRun run = new ManualRun(copy);
        Store<SinkSession> store =
            Connector.of("file:")
                .openSink(new StoreAddress("file://" + csv.location(), null, null, Map.of()));
        SinkSession sink = store.session()) {
      run.copy(0);
      TablePlan table = new Ledger(sink, run.run().id()).tables().get(0);
      TableName staging = table.rows().target();
      sink.get(Staging.class).append(table.sink(), staging, table.rows().mapping().targets());
      assertThat(csv.text()).isEqualTo("id,v\n1,1\n2,2\n");
      run.complete();
    }
    assertThat(csv.text()).isEqualTo("id,v\n1,1\n2,2\n");
    assertThat(folder.leftovers()).isEmpty();
  }

  @Test
  void aPartThatIsLostIsCopiedAgainAndNothingShowsBeforeTheEnd() throws IOException {
    try (ManualRun run = new ManualRun(Copy.of(numbers(2), csv.write("old"), "t"))) {
      assertThat(run.copy(0).outline().onOneHost()).isTrue();
      Files.delete(
          folder
              .path()
              .resolve(
                  folder.contents().stream()
                      .filter(path -> path.matches(".*_stage_.*/.*"))
                      .findAny()
                      .orElseThrow()));
      assertThat(csv.text()).isEqualTo("old");
      run.complete();
    }
    assertThat(csv.text()).isEqualTo("id,v\r\n1,1\r\n2,2\r\n");
  }

  @Test
  void aResumeUnderOtherParametersStartsOver() {
    Db source = numbers(2);
    try (ManualRun run = new ManualRun(Copy.of(source, csv, "t"))) {
      run.copy(0).steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }
    Copy.of(source, csv.parameters("format.delimiter=;"), "t").with("resume", true).run();
    assertThat(csv.text()).isEqualTo("id;v\r\n1;1\r\n2;2\r\n");
    assertThat(folder.leftovers()).isEmpty();
  }

  @Test
  void aSourceThatChangesAfterThePlanFailsTheRun() {
    try (ManualRun run =
        new ManualRun(Copy.of(csv.write("a\n1\n2\n"), sqlite()).with("chunkRows", 1))) {
      run.copy(0);
      csv.write("a\n10\n20\n");
      assertThatThrownBy(() -> run.copy(1)).hasMessageContaining("t.csv has changed");
    }
  }

  @Test
  void aWatermarkNarrowsWhatIsReadFromAFile() {
    Db sink = sqlite("CREATE TABLE t(id int PRIMARY KEY, v int, at datetime)");
    Copy copy =
        Copy.of(csv.write("id,v,at\n1,1,2024-01-01\n2,1,2024-02-01 10:00:00\n"), sink)
            .with("mode", "incremental")
            .with("incremental.watermarkColumn", "at");
    copy.run();
    csv.write("id,v,at\n1,2,2024-01-01\n2,2,2024-02-01 10:00:00\n3,2,2024-03-01\n");
    copy.run();
    assertThat(sink.rows("SELECT id, v FROM t")).containsExactly("1|1", "2|2", "3|2");
  }

  @Test
  void aMistakenSinkIsNotWrittenOver() {
    csv.write("a\n1\n");
    assertThat(Copy.of(csv, folder.file("t.csv").format("parquet")).failure())
        .contains("onto itself");
    TestFolder text = folder.file("u.txt").write("a\n2\n");
    assertThat(Copy.of(folder.file("*.txt"), text).failure()).contains("onto itself");
    assertThat(csv.text() + text.text()).isEqualTo("a\n1\na\n2\n");

    assertThat(Copy.of(csv, folder.file("shop.db")).failure()).contains("jdbc:sqlite:");
    TestFolder binary = folder.file("shop").write("SQLite format 3\0");
    assertThat(Copy.of(csv, binary).failure()).contains("is not a text file");
    assertThat(binary.text()).isEqualTo("SQLite format 3\0");
    Copy.of(csv, binary.format("csv")).run();
    Copy.of(csv, text).run();
    assertThat(List.of(binary.text(), text.text())).containsOnly("a\r\n1\r\n");
  }

  @Test
  void whatFilesCannotDoIsRefusedBeforeAnythingIsWritten() {
    csv.write("a\n1\n");
    Db db = numbers(1);
    assertThat(Copy.of(csv, csv).failure()).contains("onto itself");
    assertThat(Copy.of(folder.file("*.csv"), csv).failure()).contains("onto itself");
    assertThat(Copy.of(csv, db).with("source.where", "a > 1").failure()).contains("cannot run SQL");
    assertThat(Copy.of(folder.file("u.csv"), db).failure()).contains("There is no file");
    assertThat(Copy.of(folder.file("u*.csv"), db).failure()).contains("No file matches");
    assertThat(Copy.of(folder, db).failure()).contains("--source-tables");
    assertThat(Copy.of(db, folder.format("avro"), "t").failure()).contains("no file format avro");
    assertThat(Copy.of(db, folder.file("t.xlsx"), "t").failure()).contains("no file format xlsx");
    assertThat(Copy.of(db, folder.file("*.csv"), "t").failure())
        .contains("cannot contain the wildcards");
    assertThat(Copy.of(db, csv, "t").with("maxRejects", 1).failure()).contains("--max-rejects");
    assertThat(Copy.of(db, csv, "t").with("repair", true).failure()).contains("repair");
    assertThat(folder.contents()).containsExactly("t.csv");
    assertThat(db.all("t")).containsExactly("1|1");
  }
}
