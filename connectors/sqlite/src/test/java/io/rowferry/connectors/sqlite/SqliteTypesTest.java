package io.rowferry.connectors.sqlite;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.Database;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.TypeTable;
import io.rowferry.workflows.job.Mode;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

public class SqliteTypesTest {
  /** The types and values that must also survive a copy through another engine. */
  public static final String PORTABLE =
      """
      INTEGER; -9223372036854775808; 9223372036854775807
      TINYINT; 1000000
      REAL; 1.7976931348623157e308; 5e-324; 0.1
      TEXT; ''; '007'; '😀' || char(9, 10, 13)
      BLOB; x''; x'00ff'
      NUMERIC; 1; 0.1; 9223372036854775807
      DECIMAL(10,2); 0.99; 100
      BOOLEAN; 0; 1
      DATE; '0001-01-01'; '9999-12-31'
      DATETIME; '2024-05-06 07:08:09.000123'; '2024-05-06 00:00:00'
      TIME; '07:08:09'
      """;

  public static List<String> read(TypeTable table, Db db) {
    return table.read(db, type -> "typeof(%s) || ' ' || quote(%s) || ' ' || hex(%s)");
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  void everyClassOfValueKeepsItsClassInEveryColumn(Mode mode) {
    TypeTable table =
        TypeTable.of(
            Stream.of("INTEGER", "REAL", "TEXT", "BLOB", "NUMERIC", "DATE", "ANY", "/* none */")
                .map(
                    type ->
                        type
                            + "; 1; 1.0; 1e300; 9e999; '1'; '1.0'; 'text'; 'a' || char(0) || 'b'; ''; x''; x'31'; -0.5; 9223372036854775807")
                .toArray(String[]::new));
    Db source = table.fill(SQLITE.create());
    Db sink = SQLITE.create();
    Copy.of(source, sink, "t").with("mode", mode).run();
    assertThat(read(table, sink)).containsExactlyElementsOf(read(table, source));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
      INTEGER; 'seven'
      INTEGER; 1.5
      DATE; 'yesterday'
      DATETIME; 1714979289
      DATETIME; '2024-05-06 07:08:09.1234567'
      DATETIME; '2024-05-06 07:08:09+02:00'
      BOOLEAN; 2
      DECIMAL(5,2); 0.001
      TEXT; x'ff'
      """)
  void aValueOutsideItsDeclaredTypeIsNamed(String type, String value) {
    Db source =
        SQLITE.create(
            "CREATE TABLE t(id INTEGER PRIMARY KEY, v " + type + ")",
            "INSERT INTO t VALUES (7, " + value + ")");
    assertThat(Copy.of(source, POSTGRES.create(), "t").failure()).contains("id=7", "column v");
  }

  @Test
  void aWatermarkInTextMissesNoLaterRow() {
    for (List<String> values :
        List.of(
            List.of("('1999')", "('10000')"),
            List.of("('2024-11-03 01:50:00-04:00')", "('2024-11-03 01:10:00-05:00')"),
            List.of(
                "('2024-01-01 10:00:00'),('2999-01-01 10:00:00')", "('2024-02-01 10:00:00')"))) {
      Db source = SQLITE.create("CREATE TABLE t(id INTEGER PRIMARY KEY, u TEXT)");
      Db sink = SQLITE.create();
      Copy copy =
          Copy.of(source, sink, "t")
              .with("mode", "incremental")
              .with("incremental.watermarkColumn", "u");
      for (String rows : values) {
        source.run("INSERT INTO t(u) VALUES " + rows);
        copy.run();
        assertThat(sink.all("t")).isEqualTo(source.all("t"));
      }
    }
  }

  @Test
  void keysThatTheSinksCollationTakesForEqualAreRefused() {
    Db source =
        SQLITE.create("CREATE TABLE t(v TEXT, k TEXT)", "INSERT INTO t VALUES ('x','a'),('X','A')");
    Db sink =
        SQLITE.create(
            "CREATE TABLE t(v TEXT CHECK (v COLLATE NOCASE <> ''), k VARCHAR(9) COLLATE \"NOCASE\" PRIMARY KEY)",
            "INSERT INTO t VALUES ('old','a')");
    Copy copy = Copy.of(source, sink, "t").with("mode", "incremental");
    assertThat(copy.failure()).contains("more than one row");
    assertThat(sink.all("t")).containsExactly("old|a");
    source.run("UPDATE t SET k = 'b' WHERE v = 'X'");
    sink.run("DELETE FROM t");
    assertThat(copy.with("keyColumns", "v").run().rows()).isEqualTo(2);
  }

  @ParameterizedTest
  @MethodSource("sources")
  void aColumnWithNoTypeGetsNumbersAsNumbers(TestDialect dialect) {
    Db source =
        dialect.create(
            "CREATE TABLE t(id int PRIMARY KEY, f {double}, d decimal(5,2), s text)",
            "INSERT INTO t VALUES (1, 0.5, 1.25, '007')");
    Db sink =
        SQLITE.create("CREATE TABLE t(id PRIMARY KEY, f, d, s)", "INSERT INTO t(id) VALUES (1)");
    Copy copy = Copy.of(source, sink, "t").with("mode", "incremental");

    copy.run();

    assertThat(sink.rows("SELECT quote(id), quote(f), quote(d), quote(s) FROM t"))
        .containsExactly("1|0.5|1.25|'007'");
    assertThat(copy.verify().equal()).isTrue();
  }

  @Test
  void aMissingFileIsMadeOnlyByARunThatIsAdmitted(@TempDir Path folder) {
    Db source = SQLITE.create("CREATE TABLE t(v int)", "INSERT INTO t VALUES (1)");
    String url = "jdbc:sqlite:" + folder.resolve("new.db");

    assertThat(Copy.to(source, url, "t").plan().tables()).hasSize(1);
    assertThat(Copy.to(source, url, "t").with("mode", "incremental").failure())
        .contains("needs a primary");
    assertThat(Copy.to(source, url + "/below", "t").failure()).contains("cannot be opened");
    assertThat(folder).isEmptyDirectory();

    Copy.to(source, url, "t").run();
    assertThat(new Db(SQLITE, new Database("", url, "", "")).all("t")).containsExactly("1");
  }

  private static List<TestDialect> sources() {
    return List.of(POSTGRES, SQLITE);
  }
}
