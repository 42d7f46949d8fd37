package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TypeTable;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

public class PostgresTypesTest {
  /** The types and values that must also survive a copy through another engine. */
  public static final String PORTABLE =
      """
      boolean; true; false
      smallint; -32768; 32767
      integer; -2147483648; 2147483647
      bigint; -9223372036854775808; 9223372036854775807
      oid; 0; 4294967295
      numeric(65,30); -99999999999999999999999999999999999.999999999999999999999999999999; 1e-30
      numeric(1000,500); 1e-500; -1e499
      numeric(3,-2); 12300; 0
      numeric(2,4); 0.0099; -0.0001
      money; '-92233720368547758.08'; '92233720368547758.07'
      real; 3.4028235e38; 1.4e-45; 0.1; -1.1754944e-38
      double precision; 1.7976931348623157e308; 5e-324; 0.1; 2e23
      text; ''; E'\\t\\n\\r\\b\\f\\013\\\\ \\\\N 😀 '; '\\.'
      varchar(3); '😀😀😀'; 'a  '
      char(3); 'a'; ''; 'abc'
      "char"; 'a'
      name; 'n'
      bytea; '\\x'; '\\x00ff5c0a'
      bit(1); '0'; '1'
      bit(64); repeat('1', 64)::bit(64); 1::bit(64)
      bit(70); repeat('10', 35)::bit(70)
      varbit; ''; '0001'
      date; '0001-01-01'; '9999-12-31'
      time; '00:00'; '23:59:59.999999'; '24:00'
      timetz; '01:02:03.000004+15:59'; '24:00-15:59'
      timestamp; '0001-01-01'; '9999-12-31 23:59:59.999999'
      timestamptz; '0001-01-01 00:00+00'; '9999-12-31 23:59:59.999999+00'; '2024-11-03 01:30-02:30'
      interval; '178000000 years'; '-1 mon 2 days -00:00:00.000001'
      uuid; '00000000-0000-0000-0000-000000000000'; 'FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF'
      json; '{ "b":1e400,  "a":1.0, "a":"\\u0000"}'; 'null'
      jsonb; '{"n": 0.1234567890123456789012345, "s": "\\n😀"}'; '[]'
      jsonpath; '$.a[*] ? (@ > 1)'
      xml; '<a b="c">é</a>'; 'just text'
      inet; '::ffff:192.0.2.1/128'; '192.0.2.1/24'
      cidr; '192.0.2.0/24'
      macaddr; '08:00:2b:01:02:03'
      macaddr8; '08:00:2b:01:02:03:04:05'
      point; '(0.1,1e300)'
      line; '{1,2,3}'
      lseg; '[(0,0),(1,1)]'
      box; '(1,1),(0,0)'
      path; '[(0,0),(1,1)]'; '((0,0),(1,1))'
      polygon; '((0,0),(1,1),(1,0))'
      circle; '<(0,0),1>'
      tsvector; 'a:1A b'; ''
      tsquery; 'a & !b'
      int4range; 'empty'; '(,5]'
      int8range; '[1,9223372036854775807)'
      numrange; '(1.10,2.5]'
      daterange; '[2024-01-01,infinity)'
      tsrange; '[2024-01-01 00:00:00.000001,)'
      tstzrange; '[2024-01-01 00:00+05:45,)'
      int4multirange; '{}'; '{[1,2),[5,9)}'
      pg_lsn; 'FFFFFFFF/FFFFFFFF'
      pg_snapshot; '10:20:10,14'
      tid; '(1,2)'
      xid8; '18446744073709551615'
      regclass; 'pg_class'
      int[]; '{}'; '[0:1][2:3]={{1,NULL},{3,4}}'
      text[]; '{"",NULL,"NULL","a\\"b\\\\"}'
      bytea[]; ARRAY['\\x00'::bytea]
      timestamptz[]; '{infinity,"2024-01-01 00:00+01"}'
      """;

  private static final String OWN =
      """
      numeric; 'NaN'; 'Infinity'; '-Infinity'; 1e131071; 1e-16383; 5.10
      real; 'NaN'; 'Infinity'; '-0'
      double precision; 'NaN'; '-Infinity'; '-0'
      date; '4714-11-24 BC'; '5874897-12-31'; 'infinity'
      timestamp; '4714-11-24 BC'; '294276-12-31 23:59:59.999999'; '-infinity'
      timestamptz; '4714-11-24 00:00+00 BC'; '294276-12-31 23:59:59.999999+00'; 'infinity'
      interval day to second(3); '1 day 00:00:00.001'
      numeric(5,2)[]; '{1.10,NaN}'
      aclitem; '=r/rowferry'
      """;

  public static List<String> read(TypeTable table, Db db) {
    return table.read(db, type -> "%s::text");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyTypeReachesPostgresAtItsExtremes(boolean passesThrough) {
    TypeTable table =
        TypeTable.of(
            Stream.of(PORTABLE, OWN)
                .flatMap(String::lines)
                .filter(line -> !passesThrough || !line.matches("(reg|acl|pg_).*"))
                .toArray(String[]::new));
    Db source = table.fill(POSTGRES.create());
    Db sink = POSTGRES.create();
    for (Db db : List.of(source, sink)) {
      db.run(
          "ALTER DATABASE "
              + db.database().name()
              + " SET IntervalStyle = "
              + (db.equals(sink) ? "iso_8601" : "sql_standard"),
          "ALTER DATABASE " + db.database().name() + " SET extra_float_digits = -5");
    }
    Copy copy = Copy.of(source, sink, "t");
    assertThat(copy.plan().tables().get(0).passThrough()).isEqualTo(passesThrough);
    copy.run();
    copy.with("mode", "incremental").run();
    List.of(source, sink)
        .forEach(db -> db.run("ALTER DATABASE " + db.database().name() + " RESET ALL"));
    assertThat(read(table, sink)).containsExactlyElementsOf(read(table, source));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          tsrange; [2020-01-01 10:00,2020-01-03 11:00); daterange
          timestamp[]; {2020-01-01 10:11:12}; timetz[]
          numeric[]; {1.00000000000000000000001}; float8[]
          numeric[]; {1.25}; tenths[]
          text; {1.25}; tenths[]
          text[]; {"ab  "}; varchar(2)[]
          fine; (1.25); coarse
          """)
  void aTypeThatWouldDropPartOfAValueIsRefused(String from, String value, String to) {
    String types =
        "CREATE DOMAIN tenths AS numeric(5,1); CREATE TYPE fine AS (x numeric); CREATE TYPE coarse AS (x tenths)";
    Db source =
        POSTGRES.create(
            types, "CREATE TABLE t(v " + from + ")", "INSERT INTO t VALUES ('" + value + "')");
    Db sink = POSTGRES.create(types, "CREATE TABLE t(v " + to + ")");

    assertThat(Copy.of(source, sink, "t").failure())
        .contains("Column v", "cannot be written exactly");
    assertThat(sink.all("t")).isEmpty();
  }

  @Test
  void aRejectedRowReadsBackTheSameInAnyZone() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE t(v text, zoned timestamptz, plain timestamp)",
            "INSERT INTO t VALUES ('long', '2024-05-06 07:08:09.5+02', '2024-05-06 07:08'), ('long', 'infinity', NULL), ('long', '0044-03-15 12:00+00 BC', NULL)");
    Db sink = POSTGRES.create("CREATE TABLE t(v varchar(1), zoned timestamptz, plain timestamp)");

    Copy.of(source, sink, "t").with("maxRejects", 3).run();

    sink.run(
        "SET TIME ZONE 'Asia/Tokyo'; INSERT INTO t SELECT 'x', (row_data::json ->> 'zoned')::timestamptz, (row_data::json ->> 'plain')::timestamp FROM rowferry_rejects");
    String query = "SELECT extract(epoch FROM zoned), plain FROM t";
    assertThat(sink.rows(query)).containsExactlyInAnyOrderElementsOf(source.rows(query));
  }

  @Test
  void anArrayGoesIntoAWiderOneAndADomainIntoItsBase() {
    Db source =
        POSTGRES.create(
            "CREATE DOMAIN floats AS float8[]",
            "CREATE TABLE t(a int[], b varchar(3)[], c floats, d int4range, e interval(3))",
            "INSERT INTO t VALUES ('{1}', '{ab}', '{0.1}', '[1,5)', '1.5 s')");
    Db sink =
        POSTGRES.create(
            "CREATE TABLE t(a bigint[], b text[], c float8[], d int8range, e interval)");

    Copy.of(source, sink, "t").run();

    assertThat(sink.all("t")).containsExactly("{1}|{ab}|{0.1}|[1,5)|00:00:01.5");
  }
}
