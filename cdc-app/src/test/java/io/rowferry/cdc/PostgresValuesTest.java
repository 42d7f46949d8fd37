package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static io.rowferry.workflows.stream.TransportType.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A value is the same whether the first load or the stream carried it. */
@OnTransports(DIRECT)
class PostgresValuesTest {
  @Test
  @OnTransports(KAFKA)
  void theWordNullEveryDigitAndInfinityArriveAsTheyAre() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE null_words(id int PRIMARY KEY, s text, j jsonb)",
          "CREATE TABLE long_numbers(id int PRIMARY KEY, f float8, n numeric, d numeric(30,12))",
          "CREATE TABLE infinities(id int PRIMARY KEY, v timestamptz)",
          "CREATE TABLE defaulted(id int PRIMARY KEY, s varchar(9) DEFAULT 'dflt')",
          "CREATE TABLE computed(id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, q int, dbl int GENERATED ALWAYS AS (q*2) STORED)",
          "INSERT INTO computed(q) VALUES (4)");
      rig.start();
      rig.source.execute(
          "INSERT INTO null_words VALUES (1,'null','null'),(2,'\\N',NULL),(3,NULL,'\"null\"')",
          "INSERT INTO long_numbers VALUES (1,0.30000000000000004,1e-25,123456789012345678.123456789012),(2,1.7976931348623157e308,5.10,0)",
          "INSERT INTO infinities VALUES (1,'2024-01-01 00:00+00'),(2,'-infinity'),(3,'infinity')",
          "INSERT INTO defaulted VALUES (1,NULL)",
          "UPDATE computed SET q=5");
      rig.assertEqual();

      assertThat(rig.replicated("SELECT * FROM null_words ORDER BY id"))
          .containsExactly("1|null|null", "2|\\N|NULL", "3|NULL|\"null\"");
      assertThat(rig.replicated("SELECT long_numbers::text FROM long_numbers ORDER BY id"))
          .containsExactly(
              "(1,0.30000000000000004,0.0000000000000000000000001,123456789012345678.123456789012)",
              "(2,1.7976931348623157e+308,5.10,0.000000000000)");
      assertThat(rig.replicated("SELECT (v AT TIME ZONE 'UTC')::text FROM infinities ORDER BY id"))
          .containsExactly("2024-01-01 00:00:00", "-infinity", "infinity");
      assertThat(rig.replicated("SELECT * FROM computed")).containsExactly("1|5|10");
      assertThat(rig.replicated("SELECT * FROM defaulted")).containsExactly("1|NULL");
      if (rig.usesKafka()) {
        assertThat(rig.topic("public.defaulted").get(0).at("/payload/after").toString())
            .isEqualTo("{\"id\":1,\"s\":null}");
      }
      if (rig.usesKafka()) {
        assertThat(rig.topic("public.infinities").get(2).at("/payload/after/v").asText())
            .isEqualTo("infinity");
      }
    }
  }

  /** Without a key, each delete must also find its row by all of these. */
  @Test
  @OnTransports(KAFKA)
  void everyTypeSurvivesAnInsertAnUpdateAndADelete() throws Exception {
    Map<String, String> values = new LinkedHashMap<>();
    String table =
        """
        boolean = true
        smallint = -32768
        bigint = 9223372036854775807
        real = 'NaN'
        real = 1.17549435e-38
        float8 = '-0'
        numeric = 'NaN'
        numeric = 1.500
        money = -1234567.89
        char(5) = 'ab'
        text = E'tab\\tline\\nback\\\\slash 📦'
        text = ''
        text = '__debezium_unavailable_value'
        bytea = '\\x005c0a0d09ff'
        bytea = ''
        bit(3) = '011'
        varbit = '00101'
        date = '0044-03-15 BC'
        time = '24:00:00'
        timetz = '07:08:09.000123+05:45'
        timestamp = '12024-01-01 00:00:00.000001'
        timestamptz = '0044-03-15 12:00:00.5+01 BC'
        timestamptz = '2024-11-03 01:30:00.25-02:30'
        interval = '1 year -2 days 03:04:05.000006'
        uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
        json = '{"b": 1,  "b": 2}'
        jsonb = '{"k": 1.0}'
        xml = '<a>b</a>'
        inet = '10.0.0.1/8'
        int[] = '{{1,2},{3,NULL}}'
        int[] = '[5:6]={1,2}'
        timestamptz[] = '{"2024-01-01 00:00+03"}'
        text[] = '{"a,b",NULL,"NULL"}'
        int4range = '[1,5)'
        point = '(1.5,2)'
        tsvector = 'a:1 b'
        mood = 'glad'
        positive = 7
        """;
    table
        .lines()
        .map(line -> line.split(" = ", 2))
        .forEach(pair -> values.put("c" + values.size() + " " + pair[0], pair[1]));
    String columns = String.join(", ", values.keySet());
    String row = String.join(", ", values.values());
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TYPE mood AS ENUM ('sad', 'glad')",
          "CREATE DOMAIN positive AS int CHECK (VALUE > 0)",
          "CREATE TABLE keyed(id int PRIMARY KEY, " + columns + ")",
          "CREATE TABLE loose(id int, " + columns + ")",
          "ALTER TABLE loose REPLICA IDENTITY FULL");
      for (String name : List.of("keyed", "loose")) {
        rig.source.execute(
            "INSERT INTO " + name + " VALUES (1, " + row + "), (2, " + row + ")",
            "INSERT INTO " + name + " VALUES (3)");
      }
      rig.start();
      for (String name : List.of("keyed", "loose")) {
        rig.source.execute(
            "INSERT INTO " + name + " VALUES (4, " + row + ")",
            "UPDATE " + name + " SET id = 5 WHERE id = 2",
            "DELETE FROM " + name + " WHERE id = 3");
      }
      rig.assertEqual();

      for (String name : List.of("keyed", "loose")) {
        String all = "SELECT t::text FROM " + name + " t ORDER BY id";
        assertThat(rig.replicated(all)).hasSize(3).isEqualTo(StreamFixture.rows(rig.source, all));
      }
      if (rig.usesKafka()) {
        // What has no envelope is in a topic of its own, so the three changes of each table are all
        // somewhere.
        long published =
            rig.topic("public.loose").stream().filter(value -> !value.isNull()).count();
        long setAside =
            rig.topic("envelopes.DLT").stream()
                .filter(value -> value.path("table").asText().equals("public.loose"))
                .count();
        assertThat(published + setAside).isEqualTo(3);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL", "SQLITE", "MONGO"})
  void largeValuesOutlastUpdatesAndKeyChangesThatDoNotCarryThem(SourceServer replica)
      throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, replica)) {
      rig.source.execute(
          "CREATE TABLE t(id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int, body text, j jsonb, b bytea, a text[])",
          "ALTER TABLE t ALTER body SET STORAGE EXTERNAL, ALTER j SET STORAGE EXTERNAL, ALTER b SET STORAGE EXTERNAL, ALTER a SET STORAGE EXTERNAL");
      String insert =
          "INSERT INTO t VALUES (DEFAULT, 0, repeat('z',9000), to_jsonb(repeat('j',9000)), repeat('b',9000)::bytea, ARRAY[repeat('a',9000)])";
      rig.source.execute(insert, insert);
      rig.start();
      rig.source.execute("UPDATE t SET n = 1");
      rig.assertEqual();
      rig.source.execute(
          "BEGIN",
          "UPDATE t SET id = DEFAULT WHERE id = 1",
          "UPDATE t SET n = 2 WHERE id = 3",
          insert,
          "UPDATE t SET id = DEFAULT, n = 3 WHERE id = 4",
          "UPDATE t SET body = 'short' WHERE id = 2",
          "UPDATE t SET n = 4 WHERE id = 2",
          "COMMIT");
      rig.assertEqual();

      if (replica != SourceServer.MONGO) {
        assertThat(rig.replicated("SELECT id, n, length(body), length(b) FROM t ORDER BY id"))
            .containsExactly("2|4|5|9000", "3|2|9000|9000", "5|3|9000|9000");
      }
    }
  }

  @Test
  @OnTransports(KAFKA)
  void aRowOfFourMegabytesGetsThrough() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY, body text)");
      rig.start();
      rig.source.execute(
          "INSERT INTO t SELECT 1, string_agg(md5(i::text), '') FROM generate_series(1, 131072) i");
      rig.assertEqual();

      assertThat(rig.replicated("SELECT length(body) FROM t")).containsExactly("4194304");
      if (rig.usesKafka()) {
        assertThat(rig.topic("public.t").get(0).at("/payload/after/body").asText())
            .isEqualTo(StreamFixture.rows(rig.source, "SELECT body FROM t").get(0));
      }
    }
  }
}
