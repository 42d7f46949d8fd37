package io.rowferry.connectors.file;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.workflows.run.ReplicationResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A row of NULLs and a spreadsheet's empty row are the same bytes in CSV. */
class EmptyRowsTest {
  private static final String ROWS = "id,s\n1,x\n,\n2,y\n";

  private final TestFolder csv = TestFolder.create().file("t.csv");
  private final Db sink = SQLITE.create();

  @ParameterizedTest
  @ValueSource(ints = {501, 1001, 1002, 5000})
  void oneBetweenRowsStopsTheRunWhereverTheChunksEnd(int chunkRows) {
    sink.run("CREATE TABLE t(id int, s text)");
    csv.write("id,s\n" + "1,x\n".repeat(1001) + ",\n\n" + "2,y\n".repeat(500));

    assertThat(Copy.of(csv, sink).with("chunkRows", chunkRows).failure())
        .contains("Line 1003", "format.ignoreEmptyLines");
  }

  @Test
  void theParameterDecides() {
    csv.write(ROWS + "\n");
    assertThat(Copy.of(csv, sink).failure()).contains("Line 3", "format.ignoreEmptyLines");

    Copy.of(csv.parameters("format.ignoreEmptyLines=false"), sink).runVerified();
    assertThat(sink.all("t")).containsExactlyInAnyOrder("1|x", "<null>|<null>", "2|y");

    assertSkips(1, Copy.of(csv.parameters("format.ignoreEmptyLines=true"), sink));
  }

  @Test
  void thoseAtTheEndAreSkippedAndCountedAndBlankLinesAreSkipped() {
    csv.write("id,s\n1,x\n\n2,y\n,\n,\n\n,\n,\n");

    assertSkips(4, Copy.of(csv, sink).with("chunkRows", 1));
  }

  @Test
  void thoseThatTheSinkCannotHoldAreSkippedAndCounted() {
    sink.run("CREATE TABLE t(id int NOT NULL, s text)");

    assertSkips(1, Copy.of(csv.write(ROWS), sink));
  }

  private void assertSkips(int rows, Copy copy) {
    ReplicationResult result = copy.with("verify", true).run();
    assertThat(result.verification().equal()).isTrue();
    assertThat(result.warnings())
        .anyMatch(text -> text.startsWith("[data] Skipped " + rows + " row(s)"));
    assertThat(sink.all("t")).containsExactly("1|x", "2|y");
  }
}
