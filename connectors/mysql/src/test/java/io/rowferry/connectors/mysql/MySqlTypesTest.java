package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.MysqlServer;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.TypeTable;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class MySqlTypesTest {
  static final String PORTABLE =
      """
      tinyint; -128; 127
      tinyint(1); 0; 7
      tinyint unsigned; 0; 255
      smallint; -32768; 32767
      smallint unsigned; 65535
      mediumint; -8388608; 8388607
      mediumint unsigned; 16777215
      int; -2147483648; 2147483647
      int(8) unsigned zerofill; 7; 4294967295
      bigint; -9223372036854775808; 9223372036854775807
      bigint unsigned; 0; 18446744073709551615
      decimal(65,30); -99999999999999999999999999999999999.999999999999999999999999999999; 0.000000000000000000000000000001
      decimal(65,0) unsigned; 99999999999999999999999999999999999999999999999999999999999999999
      float; 3.402823466e38; 1.2345678; -1.175494351e-38
      float(7,3); 1234.567; 0.1
      double; 1.7976931348623157e308; 4.9e-324; 0.30000000000000004
      double(12,2); 0.1; 1234567890.12
      bit(1); 0; 1
      bit(64); 0; 18446744073709551615; 48
      char(3); ''; '😀😀😀'; ' a'
      varchar(9); 'a  '; '\\\\N'; '\\t\\n\\r\\Z\\\\'
      varchar(9) CHARACTER SET latin1; 'é€'
      varchar(9) CHARACTER SET utf16; '😀'
      tinytext; REPEAT('x', 255)
      text; ''; 'NULL'
      mediumtext; REPEAT('é', 70000)
      longtext; 'x'
      binary(3); x'00'; x'ff2020'
      varbinary(3); x''; x'5c4e'
      tinyblob; x'00'
      blob; x'0a0d09'
      mediumblob; REPEAT(x'ff', 70000)
      longblob; x''
      enum('lo','it''s','2','1',''); 'it''s'; '1'; ''
      set('a','b','c'); ''; 'a,c'
      date; '1000-01-01'; '9999-12-31'; '0001-01-01'
      time(6); '-838:59:59'; '838:59:59'; '-00:00:00.000001'
      time; '00:00:00'
      datetime(6); '1000-01-01'; '9999-12-31 23:59:59.999999'
      timestamp(6) NULL; '1970-01-01 00:00:01'; '2038-01-19 03:14:07.999999'
      year; 0; 1901; 2155
      json; '{"a": [1, 1.5, 18446744073709551615, "\\\\n😀", null]}'; 'null'
      geometry; ST_GeomFromText('POINT(1 2)', 4326); ST_GeomFromText('POLYGON((0 0,1 1,1 0,0 0))')
      vector(2); STRING_TO_VECTOR('[1.5,2]')
      """;

  static final String OWN =
      """
      date; '0000-00-00'; '2022-00-00'
      datetime; '0000-00-00 00:00:00'
      timestamp NULL; '0000-00-00 00:00:00'
      varchar(3); 'a\\0b'
      json; JSON_ARRAY(0.30000000000000004e0, 1.7976931348623157e308, 4.9e-324, 0.9999999999999999e0, 9.088544342689999e0)
      """;

  static List<String> read(TypeTable table, Db db) {
    return table.read(
        db,
        type ->
            type.matches("(float|double).*")
                ? "CAST(CAST(%s AS DOUBLE) AS CHAR)"
                : "hex(CAST(%s AS BINARY))");
  }

  @Test
  void everyTypeReachesMySqlAtItsExtremes() {
    reaches(MYSQL.create());
  }

  @Test
  @Tag("long")
  void soItDoesWhereLocalInfileIsOff() {
    try (MysqlServer server =
        TestServers.orSkip(() -> MysqlServer.start("local-infile=OFF", "sql-mode="))) {
      reaches(new Db(MYSQL, server.createDatabase()));
      Db source =
          POSTGRES.create(
              "CREATE TABLE u(id int PRIMARY KEY, s text, n int)",
              "INSERT INTO u VALUES (1, 'a', NULL), (2, '中', 0)");
      Db lax =
          new Db(MYSQL, server.createDatabase())
              .run("CREATE TABLE u(id int PRIMARY KEY, s text CHARACTER SET latin1, n int)");
      assertThat(Copy.of(source, lax, "u").failure()).contains("id=2", "column s");
      Copy.of(source, lax, "u").with("maxRejects", 1).run();
      assertThat(lax.all("u")).containsExactly("1|a|<null>");
    }
  }

  @ParameterizedTest
  @MethodSource("otherEngines")
  void everyTypeComesBackFromAnotherStore(TestDialect other) {
    TypeTable table = TypeTable.of(PORTABLE);
    Db source = table.fill(MYSQL.create());
    Db there = other.create();
    Db back = MYSQL.create(table.definition());
    Copy.of(source, there, "t").run();
    Copy.of(there, back, "t").run();
    assertThat(read(table, back)).containsExactlyElementsOf(read(table, source));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
      text; enum('lo','hi'); 'LO'
      text; set('a','b'); 'b,a'
      text; text CHARACTER SET latin1; '中'
      text; tinytext; repeat('é', 128)
      text; tinytext; 'a' || repeat(' ', 300)
      bytea; tinyblob; repeat('a', 256)::bytea
      bytea; binary(3); 'ab'
      jsonb; json; '0.1234567890123456789012'
      json; json; '{"a":1,"a":2}'
      timestamptz; timestamp NULL; '2040-01-01 00:00+00'
      int; year; 70
      int; int unsigned; -1
      float8; double(5,2); 1.005
      float8; double(5,2); 123456
      """)
  void aValueThatMySqlWouldChangeIsNamed(String from, String to, String value) {
    Db source =
        POSTGRES.create(
            "CREATE TABLE t(id int PRIMARY KEY, v " + from + ")",
            "INSERT INTO t VALUES (1, NULL), (7, " + value + ")");
    assertThat(
            Copy.of(source, MYSQL.create("CREATE TABLE t(id int PRIMARY KEY, v " + to + ")"), "t")
                .failure())
        .contains("id=7", "column v");
  }

  @Test
  void keysThatDifferOnlyInCaseOrBlanksStayApartOrAreNamed() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE t(k text PRIMARY KEY)",
            "INSERT INTO t VALUES ('a'), ('A'), ('a '), ('ä')");
    Db created = MYSQL.create();
    Copy.of(source, created, "t").run();
    assertThat(created.all("t")).isEqualTo(source.all("t"));
    for (String mode : List.of("complete", "incremental")) {
      assertThat(
              Copy.of(source, MYSQL.create("CREATE TABLE t(k varchar(9) PRIMARY KEY)"), "t")
                  .with("mode", mode)
                  .failure())
          .containsAnyOf("Duplicate entry", "more than one row");
    }
  }

  private static void reaches(Db sink) {
    TypeTable table = TypeTable.of(PORTABLE, OWN);
    Db source = table.fill(MYSQL.create());
    for (String mode : List.of("complete", "complete-atomic", "incremental")) {
      Copy.of(source, sink, "t").with("mode", mode).run();
      assertThat(read(table, sink)).as(mode).containsExactlyElementsOf(read(table, source));
    }
  }

  @Test
  @Tag("long")
  void aDecimalInsideJsonIsNotRoundedOnItsWayBetweenTwoServers() {
    Db source =
        MYSQL.create(
            "CREATE TABLE t(id int PRIMARY KEY, j json)",
            "INSERT INTO t VALUES (1, JSON_ARRAY(1.25, '12345678901234567890.1')), (2, JSON_ARRAY(12345678901234567890.123456789))");
    Db sink = MYSQL.create();
    Copy copy = Copy.of(source, sink, "t");
    assertThat(copy.failure()).contains("id=2", "column j", "round");
    assertThat(copy.with("maxRejects", 1).run().rejected()).isOne();
    assertThat(sink.all("t")).isEqualTo(source.rows("SELECT * FROM t WHERE id = 1"));
  }

  private static List<TestDialect> otherEngines() {
    return List.of(POSTGRES, SQLITE);
  }
}
