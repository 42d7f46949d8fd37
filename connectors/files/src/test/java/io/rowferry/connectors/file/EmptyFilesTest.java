package io.rowferry.connectors.file;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A failed export leaves an empty file, so such a file is not taken as an empty table. */
class EmptyFilesTest {
  private final TestFolder folder = TestFolder.create();
  private final Db sink =
      SQLITE
          .create()
          .run("CREATE TABLE t(id int PRIMARY KEY, s text)", "INSERT INTO t VALUES (1, 'old')");

  @ParameterizedTest
  @ValueSource(strings = {"jsonl", "json", "csv", "tsv", "parquet", "orc", "jsonl.gz", "csv.gz"})
  void aFileOfNoBytesLeavesTheRows(String format) {
    assertThat(Copy.of(folder.file("t." + format).write(""), sink).failure())
        .containsPattern("empty|damaged|Parquet|no columns");
    assertThat(Copy.of(folder.file("t*." + format), sink).failure()).isNotEmpty();
    assertThat(sink.all("t")).containsExactly("1|old");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\n", "\ufeff", " \r\n\r\n"})
  void soDoesOneOfOnlySpaces(String text) throws IOException {
    for (TestFolder file :
        List.of(
            folder.file("t.jsonl").write(text),
            folder.file("t.jsonl.gz").write(gzip(text)),
            folder.file("t.csv").parameters("format.firstRecordAsHeader=false").write(text))) {
      assertThat(Copy.of(file, sink).failure()).contains("is empty", "would delete the rows");
    }
    assertThat(sink.all("t")).containsExactly("1|old");
  }

  @Test
  void noModeDeletesRowsForIt() {
    TestFolder file = folder.file("t.jsonl").write("");
    TestFolder other = folder.file("out/t.csv").write("id\n1\n");
    for (Copy copy :
        List.of(
            Copy.of(file, sink).with("mode", "complete-atomic"),
            Copy.of(file, sink).with("mode", "incremental").with("incremental.deleteMissing", true),
            Copy.of(file, other))) {
      assertThat(copy.failure()).contains("would delete the rows");
    }
    assertThatThrownBy(Copy.of(file, sink).with("repair", true)::verify)
        .hasMessageContaining("would delete the rows");
    assertThat(Copy.of(file, sink).with("mode", "append").run().rows()).isZero();

    assertThat(sink.all("t")).containsExactly("1|old");
    assertThat(other.text()).isEqualTo("id\n1\n");
  }

  @Test
  void anExportWithAnEmptyTableLoads() {
    Db source =
        POSTGRES
            .create()
            .run(
                "CREATE TABLE filled(id int)",
                "INSERT INTO filled VALUES (1)",
                "CREATE TABLE vacant(id int, at timestamptz, doc json)");
    Copy export = Copy.of(source, folder.format("jsonl")).with("source.tables", List.of("*"));
    export.runVerified();
    Db back = POSTGRES.create();
    Copy load = Copy.of(folder, back).with("source.tables", List.of("*"));

    load.runVerified();
    load.runVerified();

    assertThat(back.all("filled")).containsExactly("1");
    assertThat(
            back.rows(
                "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 'vacant'"))
        .containsExactlyInAnyOrder("id|bigint", "at|timestamp with time zone", "doc|json");
    source.run("INSERT INTO vacant(id) VALUES (1)");
    export.run();
    assertThat(folder.contents()).containsExactly("filled.jsonl", "vacant.jsonl");
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(StandardCharsets.UTF_8));
    }
    return bytes.toByteArray();
  }
}
