package io.rowferry.testkit;

import static io.rowferry.testkit.StoreFeature.CASE_SENSITIVE_TABLE_NAMES;
import static io.rowferry.testkit.StoreFeature.DATES_WITHOUT_TIME;
import static io.rowferry.testkit.StoreFeature.DECIMAL_SCALE;
import static io.rowferry.testkit.StoreFeature.EMPTY_STRINGS;
import static io.rowferry.testkit.StoreFeature.ENFORCED_DECIMAL_PRECISION;
import static io.rowferry.testkit.StoreFeature.ENFORCED_LENGTHS;
import static io.rowferry.testkit.StoreFeature.ENFORCED_TIME_PRECISION;
import static io.rowferry.testkit.StoreFeature.EXTREME_TIMESTAMPS;
import static io.rowferry.testkit.StoreFeature.FOUR_BYTE_FLOATS;
import static io.rowferry.testkit.StoreFeature.FOUR_BYTE_INTEGERS;
import static io.rowferry.testkit.StoreFeature.PROLEPTIC_GREGORIAN_CALENDAR;
import static io.rowferry.testkit.StoreFeature.QUOTES_IN_NAMES;
import static io.rowferry.testkit.StoreFeature.TRIGGER_SUPPRESSION;
import static io.rowferry.testkit.StoreFeature.UNBOUNDED_DECIMALS;

import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * PostgreSQL, which is the other end of the contracts' copies for every store. That is why its
 * dialect is here and not in its own module.
 */
public enum PostgresTestDialect implements TestDialect {
  POSTGRES;

  private static final Map<String, String> TYPES =
      Map.of(
          "{timestamp}",
          "timestamp(6)",
          "{float}",
          "real",
          "{double}",
          "float8",
          "{blob}",
          "bytea",
          "{string}",
          "text",
          "{uuid}",
          "uuid",
          "{uuid cast}",
          "uuid",
          "{identity}",
          "int GENERATED ALWAYS AS IDENTITY PRIMARY KEY");

  @Override
  public Database createDatabase() {
    return TestServers.postgres().createDatabase();
  }

  @Override
  public Set<StoreFeature> features() {
    return EnumSet.of(
        EMPTY_STRINGS,
        ENFORCED_LENGTHS,
        FOUR_BYTE_INTEGERS,
        FOUR_BYTE_FLOATS,
        ENFORCED_DECIMAL_PRECISION,
        DECIMAL_SCALE,
        UNBOUNDED_DECIMALS,
        DATES_WITHOUT_TIME,
        ENFORCED_TIME_PRECISION,
        PROLEPTIC_GREGORIAN_CALENDAR,
        EXTREME_TIMESTAMPS,
        QUOTES_IN_NAMES,
        CASE_SENSITIVE_TABLE_NAMES,
        TRIGGER_SUPPRESSION);
  }

  @Override
  public String sessionSettings() {
    return "SET TimeZone = 'UTC'";
  }

  @Override
  public String translate(String sql) {
    return TestDialect.replaceAll(sql, TYPES);
  }

  @Override
  public List<String> insertLogTrigger(String table, String log) {
    return List.of(
        "CREATE FUNCTION logs() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO %s VALUES (NEW.id); RETURN NULL; END'"
            .formatted(log),
        "CREATE TRIGGER logs AFTER INSERT ON %s FOR EACH ROW EXECUTE FUNCTION logs()"
            .formatted(table));
  }

  @Override
  public String textParameter(String type) {
    return "CAST(? AS " + type + ")";
  }

  @Override
  public String tablesQuery() {
    return "SELECT tablename FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')";
  }

  @Override
  public String indexesQuery(String table) {
    return "SELECT indexname FROM pg_indexes WHERE indexname NOT LIKE '%%pkey' AND tablename = '%s'"
        .formatted(table);
  }

  @Override
  public String parentsQuery(String table) {
    return "SELECT confrelid::regclass FROM pg_constraint WHERE contype = 'f' AND convalidated AND conrelid = '%s'::regclass"
        .formatted(table);
  }

  @Override
  public String analysedRowsQuery(String table) {
    return "SELECT reltuples::int8 FROM pg_class WHERE relname = '%s'".formatted(table);
  }

  @Override
  public List<String> everyTypeTable() {
    return List.of(
        "CREATE TABLE t (id int PRIMARY KEY, b boolean, n numeric(12,4), big numeric(30,10), r real, d float8, c char(5), s text, y bytea, bits bit(3), dt date, tm time(3),"
            + " ts timestamp, tz timestamptz, u uuid, j json, jb jsonb, iv interval, a int[], m money)",
        "INSERT INTO t VALUES (1, true, 5.1, 12345678901234567890.5, 0.1, 1e-7, 'a', 'é ', '\\x00ff', B'001', '2024-02-29', '07:08:09.1', '2024-05-06 07:08:10',"
            + " '2024-05-06 07:08:09.12+02', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{\"b\":  1, \"a\": 2}', '{\"b\": 1.50, \"a\": [1]}', '90 minutes', '{1,2}', 1.5),"
            + " (2, false, -0.0001, 0, 3.4028235e38, 1e22, '', '', '', B'000', '1000-01-01', '00:00:00', '2000-01-01 00:00:00.000001', '2040-01-01 00:00+00', NULL, 'null', '[]', '0', '{}', 0),"
            + " (3, NULL, 100, -100, 16777216, 0, 'abcde', E'a\\tb\\\\N', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)");
  }
}
