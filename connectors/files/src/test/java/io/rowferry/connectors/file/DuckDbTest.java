package io.rowferry.connectors.file;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks Parquet files against DuckDB, as an independent reader and writer. */
class DuckDbTest {
  /** This SQL is valid in both PostgreSQL and DuckDB. */
  private static final String TABLE =
      """
      CREATE TABLE t(
        id bigint PRIMARY KEY, small smallint, ok boolean, money numeric(9,2), big numeric(18,4),
        huge numeric(38,10), single real, twice float8, words text, day date, clock time,
        moment timestamp, instant timestamptz, name uuid, document json, bytes bytea)""";

  private static final String ROWS =
      """
      INSERT INTO t VALUES
        (-9223372036854775807, -32768, true, -0.05, 99999999999999.9999,
         '-9999999999999999999999999999.0000000001', '0.1', '0.30000000000000004', 'né 😀',
         '0007-06-05', '23:59:59.999999', '1582-10-10 02:30:00.000123',
         '1969-12-31 23:59:59.999999+00', 'ffffffff-0000-4000-8000-00000000000a', '{"a": 1.0}',
         '\\xff'),
        (0, 0, false, 0, 0, 0, 'NaN', '-Infinity', '', '9999-12-31', '00:00',
         '9999-12-31 23:59:59', '2024-05-06 07:08:09+05:30', NULL, 'null', ''),
        (1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
         NULL)""";

  private final TestFolder parquet = TestFolder.create().file("t.parquet").write("");
  private final Path file = parquet.location();
  private Connection duck;

  @BeforeEach
  void connect() throws SQLException {
    Properties offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    duck = DriverManager.getConnection("jdbc:duckdb:", offline);
  }

  @AfterEach
  void close() throws SQLException {
    duck.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "snappy", "gzip", "zstd", "lz4"})
  void itSeesTheTypesAndValuesThatRowferryWrote(String compression) throws SQLException {
    Copy.of(postgres(TABLE, ROWS), parquet.parameters("parquet.compression=" + compression), "t")
        .with("chunkRows", 1)
        .run();

    run(TABLE, ROWS, "CREATE VIEW copy AS FROM '" + file + "'");
    String types = "SELECT column_name || ' ' || column_type FROM (DESCRIBE %s)";
    assertThat(texts(types.formatted("copy"))).isEqualTo(texts(types.formatted("t")));
    assertThat(texts("SELECT copy::text FROM copy ORDER BY id"))
        .isEqualTo(texts("SELECT t::text FROM t ORDER BY id"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "COMPRESSION snappy",
        "COMPRESSION brotli",
        "COMPRESSION zstd, PARQUET_VERSION V2"
      })
  void rowferrySeesTheValuesThatItWrote(String options) throws SQLException {
    run(TABLE, ROWS, "COPY t TO '" + file + "' (" + options + ")");
    Db sink = postgres();

    Copy.of(parquet, sink, "t").run();

    assertThat(sink.all("t")).isEqualTo(postgres(TABLE, ROWS).all("t"));
  }

  @Test
  void whatOnlyItWritesIsRead() throws SQLException {
    run(
        """
        COPY (SELECT 18446744073709551615::ubigint AS unsigned, 'infinity'::date AS never,
                     '0044-03-15 (BC) 12:00:00'::timestamp AS ides, INTERVAL '14 months 1.5 seconds' AS span,
                     {'a': [1.50, NULL], 'b': MAP {'k': DATE '2024-05-06'}} AS nested)
        TO '%s'"""
            .formatted(file));
    Db sink = postgres();

    Copy.of(parquet, sink, "t").run();

    assertThat(sink.rows("SELECT unsigned, never::text, ides::text, span, nested::jsonb FROM t"))
        .containsExactly(
            "18446744073709551615|infinity|0044-03-15 12:00:00 BC|P14M0DT1.500S"
                + "|{\"a\": [1.50, null], \"b\": {\"k\": \"2024-05-06\"}}");
    assertThat(Copy.of(sink, parquet, "t").with("mode", "append").failure())
        .contains("Column span", "reads but does not write");
  }

  @Test
  void itsRowGroupsAreChunksAndRowsAreAddedBehindThem() throws SQLException {
    run(
        "COPY (SELECT range::int AS id, 'n' || range % 7 AS s FROM range(10240)) TO '"
            + file
            + "' (ROW_GROUP_SIZE 2048, PARQUET_VERSION V2)");
    Db db = postgres();

    assertThat(Copy.of(parquet, db, "t").with("chunkRows", 2000).run().chunks()).isEqualTo(5);
    Copy.of(db, parquet, "t").with("mode", "append").with("source.columns", "s, id").run();

    assertThat(
            texts(
                "SELECT count(*) || ' ' || count(DISTINCT id) FROM '%s' WHERE s = 'n' || id %% 7"
                    .formatted(file)))
        .containsExactly("20480 10240");
  }

  private void run(String... statements) throws SQLException {
    try (Statement statement = duck.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  private List<String> texts(String query) throws SQLException {
    try (Statement statement = duck.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> texts = new ArrayList<>();
      while (result.next()) {
        texts.add(result.getString(1));
      }
      return texts;
    }
  }

  private static Db postgres(String... statements) {
    return POSTGRES.create().run(statements);
  }
}
