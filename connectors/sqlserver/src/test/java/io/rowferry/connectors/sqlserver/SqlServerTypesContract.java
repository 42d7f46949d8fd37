package io.rowferry.connectors.sqlserver;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.source.SqlText;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.testkit.contract.SqlStoreUnderTest;
import io.rowferry.testkit.contract.VerifyContract;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQL Server's own types are exact or refused. */
interface SqlServerTypesContract extends SqlStoreUnderTest {
  /** A type, a value, and how PostgreSQL prints it. */
  List<List<String>> TYPES =
      """
      bit                ; 1                                      ; true
      tinyint            ; 255                                    ; 255
      smallint           ; -32768                                 ; -32768
      int                ; -2147483648                            ; -2147483648
      bigint             ; 9223372036854775807                    ; 9223372036854775807
      decimal(38,0)      ; -99999999999999999999999999999999999999; -99999999999999999999999999999999999999
      numeric(12,12)     ; 0.000000000001                         ; 0.000000000001
      decimal(4,4)       ; -0.9999                                ; -0.9999
      decimal(12,12)     ; 0                                      ; 0.000000000000
      decimal(10,0)      ; 4294967296                             ; 4294967296
      money              ; -922337203685477.5808                  ; -922337203685477.5808
      smallmoney         ; 214748.3647                            ; 214748.3647
      real               ; 3.4028234e38                           ; 3.4028235e+38
      float              ; 3.0000000000000004e-1                  ; 0.30000000000000004
      char(4)            ; 'a'                                    ; a
      varchar(8000)      ; N'é€ '                                 ; é€\s
      varchar(4) COLLATE Japanese_CI_AS ; N'日本'                 ; 日本
      varchar(max)       ; ''                                     ;\s
      text               ; 'old'                                  ; old
      nchar(2)           ; N'中文'                                ; 中文
      nvarchar(4000)     ; N'\ufffd😀'                            ; \ufffd😀
      nvarchar(max)      ; N'?'                                   ; ?
      ntext              ; N'ü'                                   ; ü
      binary(3)          ; 0x00ff00                               ; \\x00ff00
      varbinary(max)     ; 0x0100                                 ; \\x0100
      image              ; 0x5c                                   ; \\x5c
      hierarchyid        ; 0x58                                   ; \\x58
      geometry           ; 0x00000000010c000000000000f03f0000000000000040 ; \\x00000000010c000000000000f03f0000000000000040
      date               ; '0001-01-01'                           ; 0001-01-01
      time(7)            ; '23:59:59.999999'                      ; 23:59:59.999999
      time(0)            ; '10:00:00'                             ; 10:00:00
      smalldatetime      ; '2079-06-06T23:59:00'                  ; 2079-06-06 23:59:00
      datetime           ; '1753-01-02T23:59:59.997'              ; 1753-01-02 23:59:59.997
      datetime2(7)       ; '1582-10-10 00:00:00'                  ; 1582-10-10 00:00:00
      datetime2(0)       ; '2024-03-10 02:30:00'                  ; 2024-03-10 02:30:00
      datetimeoffset(3)  ; '2024-05-06 07:08:09.120 +00:00'       ; 2024-05-06 07:08:09.12+00:00
      uniqueidentifier   ; 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' ; a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
      """
          .lines()
          .map(line -> List.of(line.split(" *; ", -1)))
          .toList();

  /** Runs the statements as they are, without translation to Transact-SQL. */
  default Db raw(String... statements) {
    Db db = create();
    try {
      db.database().execute(statements);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return db;
  }

  private static String eachType(BiFunction<Integer, List<String>, String> part) {
    return IntStream.range(0, TYPES.size())
        .mapToObj(i -> part.apply(i, TYPES.get(i)))
        .collect(joining(", "));
  }

  private static List<String> declared(Db db) {
    return db.rows(
        "SELECT name, user_type_id, max_length, precision, scale, collation_name FROM sys.columns WHERE object_id = OBJECT_ID('t')");
  }

  @Test
  default void everyTypeArrivesInSqlServerAndInPostgresAndComesBack() {
    String table =
        "CREATE TABLE t(id int PRIMARY KEY, "
            + eachType((i, type) -> "c" + i + " " + type.get(0))
            + ")";
    Db source =
        raw(
            table,
            "INSERT INTO t VALUES (1, " + eachType((i, type) -> type.get(1)) + ")",
            "INSERT INTO t(id) VALUES (2)");
    Db like = create();
    Db postgres = postgres();
    Db back = raw(table);
    for (Copy copy :
        List.of(
            Copy.of(source, like, "t"),
            Copy.of(source, postgres, "t"),
            Copy.of(postgres, back, "t").with("mode", "incremental"))) {
      assertThat(VerifyContract.differences(copy.with("verify", true).run().verification()))
          .isEmpty();
    }
    assertThat(declared(like)).isEqualTo(declared(source));
    assertThat(
            postgres.rows(
                "SELECT " + eachType((i, type) -> "c" + i + "::text") + " FROM t WHERE id = 1"))
        .containsExactly(TYPES.stream().map(type -> type.get(2)).collect(joining("|")));
    assertThat(like.all("t")).isEqualTo(back.all("t")).isEqualTo(source.all("t"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      datetime          | 2024-01-02 00:00:00.003 | 2024-01-01 23:59:59.999 | end in 0, 3 or 7
      datetime          | 1753-01-01 00:00:00.01  | 1752-12-31 00:00:00     | begins in 1753
      smalldatetime     | 1900-01-01 00:01:00     | 2024-01-01 00:00:01     | whole minutes
      smalldatetime     | 2079-06-06 23:59:00     | 2079-06-07 00:00:00     | 2079-06-06
      datetime2(2)      | 2024-01-01 00:00:00.12  | 2024-01-01 00:00:00.123 | rounded
      time(0)           | 23:59:59                | 24:00:00                | last time of day
      money             | 922337203685477.5807    | 922337203685477.5808    | range of money
      smallmoney        | -214748.3648            | -214748.3649            | range of smallmoney
      tinyint           | 255                     | 256                     | range
      varchar(9)        | œ€                      | ā                       | code page 1252
      varchar(max)      | é                       | 😀                      | code page 1252
      varchar(3) COLLATE Japanese_CI_AS               | 日a | 日本 | 4 bytes
      varchar(4) COLLATE Latin1_General_100_BIN2_UTF8 | 😀  | 😀a  | 5 bytes
      nvarchar(3)       | 😀a                     | 😀😀                    | 4 UTF-16 units
      float             | 0.5                     | NaN                     | finite
      """)
  default void whatTheServerWouldChangeIsRefusedByItsRow(
      String type, String fits, String doesNot, String reason) {
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, v text)",
            "INSERT INTO t VALUES (1,'" + fits + "'),(2,'" + doesNot + "')");
    Db sink = raw("CREATE TABLE t(id int PRIMARY KEY, v " + type + ")");
    Copy copy = Copy.of(source, sink, "t");
    assertThat(copy.failure()).contains("id=2", "column v", reason);
    assertThat(copy.with("maxRejects", 1).run().rejected()).isOne();
    Db back = postgres("CREATE TABLE t(id int, v text)");
    Copy.of(sink, back, "t").run();
    assertThat(back.all("t")).containsExactly("1|" + fits);
  }

  @Test
  default void anOffsetAndASeventhDigitAreKeptByAColumnOfTheSameType() {
    Db source =
        raw(
            "CREATE TABLE t(id int PRIMARY KEY, at datetimeoffset(7))",
            "INSERT INTO t VALUES (1,'2024-05-06 07:08:09.1234567 +05:30'),(2,'2024-01-01 00:00:00 -03:00')");
    Db like = create();
    Copy copy = Copy.of(source, like, "t");
    copy.run();
    assertThat(like.rows("SELECT CAST(at AS {string}) FROM t"))
        .containsExactly(
            "2024-01-01 00:00:00.0000000 -03:00", "2024-05-06 07:08:09.1234567 +05:30");
    like.run("UPDATE t SET at = '2024-01-01 03:00:00 +00:00' WHERE id = 2");
    assertThat(copy.verify().found().counts().changed()).isOne();

    Db created = postgres();
    Copy.of(source, created, "t").runVerified();
    assertThat(created.all("t"))
        .containsExactly("1|2024-05-06 07:08:09.1234567+05:30", "2|2024-01-01 00:00:00-03:00");

    Db instants = postgres("CREATE TABLE t(id int PRIMARY KEY, at timestamptz)");
    Copy toInstants = Copy.of(source, instants, "t");
    assertThat(toInstants.failure()).contains("id=1", "column at", "would lose its offset");
    assertThat(toInstants.with("transforms", List.of("at=utc")).failure()).contains("6 digits");
    toInstants.with("source.where", "id = 2").runVerified();
    assertThat(instants.all("t")).containsExactly("2|2024-01-01 03:00:00+00");
  }

  @Test
  default void xmlGoesAnywhereButComesOnlyFromXml() {
    Db source =
        raw(
            "CREATE TABLE t(id int PRIMARY KEY, x xml)",
            "INSERT INTO t VALUES (1, N'<a b=\"é\">c</a>')");
    Db like = create();
    Db postgres = postgres();
    Copy.of(source, like, "t").run();
    Copy.of(like, postgres, "t").run();
    assertThat(postgres.all("t")).containsExactly("1|<a b=\"é\">c</a>");
    assertThat(Copy.of(postgres, like, "t").failure())
        .contains("Column x", "cannot be written exactly");
  }

  @Test
  default void aVariantIsRefusedUntilItIsCast() {
    Db source =
        raw("CREATE TABLE t(id int PRIMARY KEY, v sql_variant)", "INSERT INTO t VALUES (1, 'a')");
    Db sink = postgres();
    Copy copy = Copy.of(source, sink, "t");
    assertThat(copy.failure()).contains("Column v (sql_variant)", "--source-columns");
    copy.with("source.columns", "id, CAST(v AS nvarchar(9)) AS v").run();
    assertThat(sink.all("t")).containsExactly("1|a");
    assertThat(Copy.of(sink, source, "t").failure())
        .contains("Column v", "cannot be written exactly");
  }

  @Test
  default void aRowVersionIsBytesElsewhereAndGeneratedAgainInSqlServer() {
    Db source =
        raw("CREATE TABLE t(id int PRIMARY KEY, r rowversion)", "INSERT INTO t(id) VALUES (1)");
    Db postgres = postgres();
    Copy.of(source, postgres, "t").run();
    assertThat(postgres.all("t")).isEqualTo(source.all("t"));
    Db like = create();
    Copy copy = Copy.of(source, like, "t");
    assertThat(copy.run().warnings()).singleElement().asString().contains("the values of r");
    assertThat(declared(like)).isEqualTo(declared(source));
    assertThat(copy.verify().equal()).isTrue();
  }

  @Test
  default void halfOfASurrogatePairIsNamed() {
    Db source =
        raw(
            "CREATE TABLE t(id int PRIMARY KEY, s nvarchar(9))",
            "INSERT INTO t VALUES (7, CAST(0x61003dd8 AS nvarchar(9)))");
    assertThat(Copy.of(source, postgres(), "t").failure())
        .contains("id=7", "column s", "surrogate");
  }

  @Test
  default void whatNoTypeHoldsWholeIsKeptAsText() {
    Db source =
        MYSQL.create(
            "CREATE TABLE t(id bigint unsigned PRIMARY KEY, n decimal(65,30), d time)",
            "INSERT INTO t VALUES (18446744073709551615, 1e-30, '-838:59:59')");
    Db sink = create();
    Copy.of(source, sink, "t").run();
    assertThat(sink.all("t"))
        .containsExactly("18446744073709551615|0.000000000000000000000000000001|-838:59:59");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      varchar(9) COLLATE SQL_Latin1_General_CP1_CI_AS | 'a-c', 'ab', 'B', 'é'
      nvarchar(9)      | N'a', CAST(0x62005c000a00 AS nvarchar(9)), N'b\\a', N'c'''
      varbinary(9)     | 0x00, 0x01, 0x0101, 0xff
      money            | 0.0001, 0.0002, 0.0003, 0.0004
      datetime         | '2024-01-02T00:00:00.003', '2024-01-02T00:00:00.007', '2024-01-02T00:00:00.997', '2024-02-01T00:00:00'
      datetimeoffset   | '2024-01-01 09:00:00 +08:00', '2024-01-01 02:00:00 +00:00', '2024-01-01 00:00:00.0000001 -03:00', '2024-01-01 00:00:00.0000002 -03:00'
      uniqueidentifier | 'ff000000-0000-0000-0000-000000000001', '00000000-0000-0000-0000-000000000002', '00000000-0000-0000-ff00-000000000000', '01000000-0000-0000-0000-ff0000000000'
      """)
  default void aBoundFallsExactlyOnItsRow(String type, String keys) {
    Db source =
        raw(
            "CREATE TABLE t(k " + type + " PRIMARY KEY)",
            "INSERT INTO t VALUES (" + String.join("), (", SqlText.items(keys)) + ")");
    Db sink = create();
    try (ManualRun run = new ManualRun(Copy.of(source, sink, "t").with("chunkRows", 1))) {
      assertThat(run.pending().stream().map(task -> run.steps().copyChunk(run.run(), task).rows()))
          .containsExactly(1L, 1L, 1L, 1L);
      run.complete();
    }
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  @Test
  default void aDatetimeWatermarkIsComparedAsADatetime() {
    Db source =
        raw(
            "CREATE TABLE t(id int PRIMARY KEY, u datetime)",
            "INSERT INTO t VALUES (0,'2024-01-02T09:00:00.003'),(1,'2024-01-02T10:00:00.997')");
    Db sink = create();
    Copy copy =
        Copy.of(source, sink, "t")
            .with("mode", "incremental")
            .with("incremental.watermarkColumn", "u")
            .with("incremental.lookback", 0)
            .with("incremental.trustLookback", true);
    copy.run();
    source.run("INSERT INTO t VALUES (2,'2024-01-02T10:00:00.997')");
    assertThat(copy.run().rows()).isEqualTo(2);
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(copy.with("incremental.watermarkValue", "2024-01-02 09:00:00.0029").run().rows())
        .isEqualTo(3);
    assertThat(copy.with("incremental.watermarkValue", "2024-01-02 09:00:00.003").run().rows())
        .isEqualTo(2);
    assertThat(copy.with("incremental.watermarkValue", "0001-01-01").run().rows()).isEqualTo(3);
  }
}
