package io.rowferry.connectors.sqlite;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQLite reports a database at its page limit as it reports a full disk. */
class FullSinkTest {
  private static final String TABLE = "CREATE TABLE t(id integer PRIMARY KEY, s text)";

  /** The new rows need about 250 pages in staging, and as many again when they are published. */
  @ParameterizedTest
  @ValueSource(ints = {150, 400})
  void aSinkThatRunsOutOfRoomKeepsItsOldRows(int pages) {
    Db source = SQLITE.create(TABLE).fill("t", 1000, "n, hex(zeroblob(500))");
    Db sink = SQLITE.create(TABLE).fill("t", 1000, "n, 'old'");
    List<String> old = sink.all("t");

    assertThat(
            Copy.of(source, sink, "t")
                .with("sink.parameters", Map.of("max_page_count", String.valueOf(pages)))
                .failure())
        .contains("disk is full");
    assertThat(sink.all("t")).isEqualTo(old);
  }
}
