package io.rowferry.connectors.mysql;

import static io.rowferry.testkit.StoreFeature.CASE_SENSITIVE_TABLE_NAMES;
import static io.rowferry.testkit.StoreFeature.DATES_WITHOUT_TIME;
import static io.rowferry.testkit.StoreFeature.DECIMAL_SCALE;
import static io.rowferry.testkit.StoreFeature.EMPTY_STRINGS;
import static io.rowferry.testkit.StoreFeature.ENFORCED_DECIMAL_PRECISION;
import static io.rowferry.testkit.StoreFeature.ENFORCED_LENGTHS;
import static io.rowferry.testkit.StoreFeature.ENFORCED_TIME_PRECISION;
import static io.rowferry.testkit.StoreFeature.FOUR_BYTE_FLOATS;
import static io.rowferry.testkit.StoreFeature.FOUR_BYTE_INTEGERS;
import static io.rowferry.testkit.StoreFeature.LONG_NAMES;
import static io.rowferry.testkit.StoreFeature.NUL_CHARACTERS;
import static io.rowferry.testkit.StoreFeature.PROLEPTIC_GREGORIAN_CALENDAR;
import static io.rowferry.testkit.StoreFeature.QUOTES_IN_NAMES;
import static io.rowferry.testkit.StoreFeature.ZERO_DATES;

import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.StoreFeature;
import io.rowferry.testkit.TestDialect;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** MySQL and MariaDB, for tests. */
public enum MySqlTestDialect implements TestDialect {
  MYSQL,
  MARIADB;

  /** This mode is not strict, so that tests can insert zero dates. */
  private static final String SETTINGS =
      "SET sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_AUTO_VALUE_ON_ZERO', time_zone = '+00:00'";

  private static final Map<String, String> TYPES =
      Map.of(
          "{timestamp}",
          "datetime(6)",
          "{float}",
          "float",
          "{double}",
          "double",
          "{blob}",
          "longblob",
          "{string}",
          "char",
          "{uuid}",
          "char(36)",
          "{uuid cast}",
          "char",
          "{identity}",
          "int AUTO_INCREMENT PRIMARY KEY");

  @Override
  public Database createDatabase() {
    return (this == MYSQL ? TestServers.mysql() : TestServers.mariadb()).createDatabase();
  }

  @Override
  public Set<StoreFeature> features() {
    return EnumSet.of(
        EMPTY_STRINGS,
        NUL_CHARACTERS,
        ENFORCED_LENGTHS,
        FOUR_BYTE_INTEGERS,
        FOUR_BYTE_FLOATS,
        ENFORCED_DECIMAL_PRECISION,
        DECIMAL_SCALE,
        DATES_WITHOUT_TIME,
        ENFORCED_TIME_PRECISION,
        PROLEPTIC_GREGORIAN_CALENDAR,
        ZERO_DATES,
        LONG_NAMES,
        QUOTES_IN_NAMES,
        CASE_SENSITIVE_TABLE_NAMES);
  }

  @Override
  public String sessionSettings() {
    return SETTINGS
        + (this == MYSQL ? ", cte_max_recursion_depth" : ", max_recursive_iterations")
        + " = 10000000";
  }

  @Override
  public String translate(String sql) {
    return TestDialect.replaceAll(sql, TYPES);
  }

  @Override
  public String bitAsNumber(String column) {
    return column + " + 0";
  }

  @Override
  public String tablesQuery() {
    return "SELECT table_name FROM information_schema.tables WHERE table_schema = database() AND table_type = 'BASE TABLE'";
  }

  @Override
  public String indexesQuery(String table) {
    return "SELECT DISTINCT index_name FROM information_schema.statistics WHERE table_schema = database() AND index_name <> 'PRIMARY' AND table_name = '%s'"
        .formatted(table);
  }

  @Override
  public String parentsQuery(String table) {
    return "SELECT referenced_table_name FROM information_schema.referential_constraints WHERE constraint_schema = database() AND table_name = '%s'"
        .formatted(table);
  }

  @Override
  public String analysedRowsQuery(String table) {
    return "SELECT n_rows FROM mysql.innodb_table_stats WHERE database_name = database() AND table_name = '%s'"
        .formatted(table);
  }

  @Override
  public List<String> everyTypeTable() {
    return List.of(
        "CREATE TABLE t (id int PRIMARY KEY, z int(5) zerofill, big bigint unsigned, n decimal(12,4), r float, d double, f double(7,2), c char(5), s text, y binary(3), bits bit(3),"
            + " dt date, tm time(3), ts datetime(6), tz timestamp(2) NULL, yr year, e enum('lo','hi'), st set('a','b'), j json)",
        "INSERT INTO t VALUES (1, 7, 18446744073709551615, 5.1, 0.1, 1e-7, 1.15, 'a', 'é ', x'00ff', b'001', '2024-02-29', '-838:59:58.5', '2024-05-06 07:08:10',"
            + " '2024-05-06 07:08:09.1', 2024, 'hi', 'a,b', json_object('bb', 1.50, 'a', 'x')),"
            + " (2, 0, 0, -0.0001, 3.4e38, 1e22, 0, '', '', '', b'000', '1000-01-01', '00:00:00', '2000-01-01 00:00:00.000001', NULL, 0, 'lo', '', '[1e22, null]'),"
            + " (3, NULL, NULL, 100, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)");
  }
}
