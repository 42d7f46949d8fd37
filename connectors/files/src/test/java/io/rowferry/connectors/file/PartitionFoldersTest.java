package io.rowferry.connectors.file;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Columns that Hive and Spark keep in the names of folders. */
class PartitionFoldersTest {
  private final TestFolder folder = TestFolder.create();
  private final Db sink = POSTGRES.create();

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "csv", "jsonl.gz"})
  void theNamesOfFoldersBecomeColumns(String format) {
    write("p/year=2023/day=2023-05-06/city=S%25C3%25A3o+Paulo%252F1/a." + format, "1 AS id");
    write("p/year=2024/day=__HIVE_DEFAULT_PARTITION__/city=007/a." + format, "2 AS id");
    write("p/year=NULL/a." + format, "3 AS id");
    write("p/_temporary/0/year=2025/a." + format, "4 AS id");
    Copy copy = Copy.of(folder.file("p/**/*." + format), sink);

    copy.runVerified();

    assertThat(sink.all("p"))
        .containsExactly(
            "1|2023|2023-05-06|São+Paulo/1", "2|2024|<null>|007", "3|<null>|<null>|<null>");
    assertThat(sink.rows("SELECT DISTINCT pg_typeof(year), pg_typeof(day), pg_typeof(city) FROM p"))
        .containsExactly("bigint|date|text");
    sink.run("UPDATE p SET year = 1999 WHERE id = 1");
    assertThat(copy.verify().equal()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv"})
  void theyFillAnExistingTableAndCanBeSelected(String format) {
    write("p/month=01/a." + format, "1 AS id, 'x' AS s");
    write("p/month=12/a." + format, "2 AS id, 'y' AS s");
    sink.run("CREATE TABLE p(id int, month int)");
    Copy copy = Copy.of(folder.file("p/*/*." + format), sink);

    copy.with("source.columns", "month, id").run();
    assertThat(sink.all("p")).containsExactly("1|1", "2|12");

    copy.with("source.columns", "month").run();
    assertThat(sink.all("p")).containsExactlyInAnyOrder("<null>|1", "<null>|12");
  }

  @Test
  void aColumnThatTheFilesHaveTooIsReadFromThem() {
    write("p/year=2023/a.parquet", "1 AS id, 2023 AS year");
    Copy copy = Copy.of(folder.file("p/**/*.parquet"), sink);
    copy.run();
    assertThat(sink.all("p")).containsExactly("1|2023");

    write("p/year=2024/a.parquet", "2 AS id");

    assertThat(copy.failure()).contains("column year", "not in", "year=2024/a.parquet");
  }

  private void write(String path, String row) {
    Copy.of(sink, folder.file(path)).with("source.query", "SELECT " + row).run();
  }
}
