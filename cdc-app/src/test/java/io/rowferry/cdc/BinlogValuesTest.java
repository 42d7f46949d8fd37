package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static io.rowferry.workflows.stream.TransportType.KAFKA;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A value is the same whether the first load or the binary log carried it. The servers' zone is
 * +05:45.
 */
@OnTransports(DIRECT)
class BinlogValuesTest {
  private static final String SHARED =
      """
      tinyint = -128
      tinyint unsigned = 255
      boolean = 7
      mediumint = -8388608
      int unsigned = 4294967295
      bigint = -9223372036854775808
      bigint unsigned = 18446744073709551615
      int(5) zerofill = 42
      decimal(30,12) = -123456789012345678.123456789010
      decimal(5,0) = 0
      float = 0.1
      float(7,3) = 12.345
      double = 0.30000000000000004
      double = 1.7976931348623157e308
      bit(1) = b'1'
      bit(12) = b'000100000001'
      bit(64) = x'8000000000000001'
      char(5) = 'ab'
      char(100) = 'long 📦'
      varchar(9) = 'a b '
      varchar(300) = ''
      varchar(9) CHARACTER SET latin1 = _latin1 x'E9809D'
      varchar(9) CHARACTER SET utf16 = 'é📦'
      varchar(9) CHARACTER SET sjis = '東京'
      text = 'tab\\tline\\n'
      binary(4) = x'AB00'
      varbinary(9) = x'005C0A00'
      longblob = x''
      enum('lo','hi') = 'hi'
      set('a','b','c') = 'a,c'
      year = 2155
      date = '0007-06-05'
      time = '-838:59:59'
      time(1) = '-00:00:01.5'
      time(4) = '-12:00:00.0001'
      time(6) = '07:08:09.999999'
      datetime = '9999-12-31 23:59:59'
      datetime(3) = '2024-05-06 07:08:09.010'
      timestamp(6) NULL = '2024-06-01 12:00:00.000123'
      json = '{"k":1.0,"a":[1,-2,"é\\\\n\\\\u0001",null,true,1e15,1e14,1e-16,18446744073709551615]}'
      point = ST_GeomFromText('POINT(1 2)')
      """;

  private static final String OF_MYSQL =
      """
      json = JSON_OBJECT('d', 1.50, 't', TIME'-01:02:03.5', 'm', TIMESTAMP'2024-01-02 03:04:05', 'y', DATE'2024-01-02', 'b', x'01')
      """;

  private static final String OF_MARIADB =
      """
      uuid = 'a0eebc99-9c0b-1ef8-bb6d-6bb9bd380a00'
      """;

  /** No calendar has these, so only the same engine takes them. */
  private static final String ODD =
      """
      date NOT NULL DEFAULT '2000-01-01' = '0000-00-00'
      date = '2022-00-00'
      datetime = '0000-00-00 00:00:00'
      timestamp NULL = '0000-00-00 00:00:00'
      year = 0
      """;

  @ParameterizedTest
  @CsvSource({"MYSQL,MYSQL", "MYSQL,POSTGRES", "MARIADB,MARIADB"})
  void everyTypeIsTheSameFromTheLoadAndFromTheLog(SourceServer source, SourceServer replica)
      throws Exception {
    Map<String, String> values = new LinkedHashMap<>();
    // MySQL's own JSON would turn the decimal into a double, so a load refuses it.
    (SHARED
            + (source == SourceServer.MARIADB
                ? OF_MARIADB
                : replica == SourceServer.POSTGRES ? OF_MYSQL : "")
            + (source == replica ? ODD : ""))
        .lines()
        .map(line -> line.split(" = ", 2))
        .forEach(pair -> values.put("c" + values.size() + " " + pair[0], pair[1]));
    String columns = String.join(", ", values.keySet());
    String row = String.join(", ", values.values());
    try (StreamFixture rig = new StreamFixture(source, replica)) {
      rig.source.execute(
          "CREATE TABLE keyed(id int PRIMARY KEY, " + columns + ")",
          "CREATE TABLE loose(id int, " + columns + ")");
      for (String name : List.of("keyed", "loose")) {
        rig.source.execute(
            "SET sql_mode = ''",
            "INSERT INTO " + name + " VALUES (1, " + row + "), (2, " + row + ")",
            "INSERT INTO " + name + " (id) VALUES (3)");
      }
      rig.start();
      for (String name : List.of("keyed", "loose")) {
        rig.source.execute(
            "SET sql_mode = ''",
            "INSERT INTO " + name + " VALUES (4, " + row + ")",
            "UPDATE " + name + " SET id = 5 WHERE id = 2",
            "DELETE FROM " + name + " WHERE id = 3");
      }
      rig.assertEqual();

      String texts =
          IntStream.range(0, values.size())
              .mapToObj(
                  i ->
                      (replica == SourceServer.POSTGRES ? "c%d::text" : "hex(concat(c%d))")
                          .formatted(i))
              .collect(joining(", "));
      for (String name : List.of("keyed", "loose")) {
        List<String> rows = rig.replicated("SELECT " + texts + " FROM " + name);
        assertThat(rows).hasSize(3).containsOnly(rows.get(0));
      }
    }
  }

  @Test
  @OnTransports(KAFKA)
  void anExplicitNullIsNotTheDefaultAndDoublesAreFormattedAsTheServerDoes() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, s varchar(9) DEFAULT 'dflt')",
          "CREATE TABLE d(id int PRIMARY KEY, v double, j json)");
      rig.replica.execute("CREATE TABLE d(id int PRIMARY KEY, v float8, j text)");
      rig.start();
      Random random = new Random(46);
      String rows =
          IntStream.range(0, 400)
              .mapToObj(
                  id -> {
                    double value =
                        (id % 2 == 0 ? random.nextDouble() : random.nextInt(999))
                            * Math.pow(10, random.nextInt(44) - 22);
                    return "(%d, %s, JSON_ARRAY(v))".formatted(id, value);
                  })
              .collect(joining(", "));
      rig.source.execute("INSERT INTO t VALUES (1,NULL)", "INSERT INTO d VALUES " + rows);
      rig.assertEqual();

      assertThat(rig.replicated("SELECT j FROM d ORDER BY id"))
          .isEqualTo(StreamFixture.rows(rig.source, "SELECT j FROM d ORDER BY id"));
      assertThat(rig.replicated("SELECT * FROM t")).containsExactly("1|NULL");
      if (rig.usesKafka()) {
        assertThat(rig.topic(rig.source.name() + ".t").get(0).at("/payload/after").toString())
            .isEqualTo("{\"id\":1,\"s\":null}");
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SET binlog_format = STATEMENT; /* why */ update t SET v = 2 | binlog_format is not ROW",
        "SET binlog_row_image = MINIMAL; UPDATE t SET v = 2 | binlog_row_image is not FULL",
        "XA START 'x'; UPDATE t SET v = 2; XA END 'x'; XA PREPARE 'x'; XA ROLLBACK 'x' | XA transaction"
      })
  @Tag("long")
  void whatTheLogDoesNotRecordStopsTheStream(String statements, String cause) throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1, 1)");
      rig.start();
      rig.source.execute(statements.split("; ", -1));

      assertThat(rig.failure()).contains(cause, "reload");
      assertThat(rig.replicated("SELECT * FROM t")).containsExactly("1|1");
    }
  }
}
