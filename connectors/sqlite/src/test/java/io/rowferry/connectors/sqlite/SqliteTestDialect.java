package io.rowferry.connectors.sqlite;

import static io.rowferry.testkit.StoreFeature.DATES_WITHOUT_TIME;
import static io.rowferry.testkit.StoreFeature.DECIMAL_SCALE;
import static io.rowferry.testkit.StoreFeature.EMPTY_STRINGS;
import static io.rowferry.testkit.StoreFeature.LONG_NAMES;
import static io.rowferry.testkit.StoreFeature.NUL_CHARACTERS;
import static io.rowferry.testkit.StoreFeature.PROLEPTIC_GREGORIAN_CALENDAR;
import static io.rowferry.testkit.StoreFeature.QUOTES_IN_NAMES;
import static io.rowferry.testkit.StoreFeature.TRIGGER_SUPPRESSION;
import static io.rowferry.testkit.StoreFeature.UNBOUNDED_DECIMALS;

import io.rowferry.servers.Database;
import io.rowferry.testkit.StoreFeature;
import io.rowferry.testkit.TestDialect;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** SQLite, for tests. Each database is a file under {@code target}. */
public enum SqliteTestDialect implements TestDialect {
  SQLITE;

  private static final Map<String, String> TYPES =
      Map.of(
          "{timestamp}",
          "datetime",
          "{float}",
          "real",
          "{double}",
          "real",
          "{blob}",
          "blob",
          "{string}",
          "text",
          "{uuid}",
          "uuid",
          "{uuid cast}",
          "text",
          "{identity}",
          "INTEGER PRIMARY KEY");

  @Override
  public Database createDatabase() {
    try {
      Path folder = Files.createDirectories(Path.of("target", "databases"));
      Path file = Files.createTempFile(folder, "test", ".db").toAbsolutePath();
      return new Database("", "jdbc:sqlite:" + file, "", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Set<StoreFeature> features() {
    return EnumSet.of(
        EMPTY_STRINGS,
        NUL_CHARACTERS,
        DECIMAL_SCALE,
        UNBOUNDED_DECIMALS,
        DATES_WITHOUT_TIME,
        PROLEPTIC_GREGORIAN_CALENDAR,
        LONG_NAMES,
        QUOTES_IN_NAMES,
        TRIGGER_SUPPRESSION);
  }

  @Override
  public String sessionSettings() {
    return "PRAGMA busy_timeout = 60000";
  }

  @Override
  public String translate(String sql) {
    return TestDialect.replaceAll(sql, TYPES);
  }

  @Override
  public String monotonicIdentity() {
    return "{identity} AUTOINCREMENT";
  }

  @Override
  public String tablesQuery() {
    return "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
  }

  @Override
  public String indexesQuery(String table) {
    return "SELECT name FROM pragma_index_list('%s') WHERE origin <> 'pk'".formatted(table);
  }

  @Override
  public String parentsQuery(String table) {
    return "SELECT \"table\" FROM pragma_foreign_key_list('%s')".formatted(table);
  }

  @Override
  public String analysedRowsQuery(String table) {
    return "SELECT CAST(stat AS int) FROM sqlite_stat1 WHERE tbl = '%s'".formatted(table);
  }

  @Override
  public List<String> everyTypeTable() {
    return List.of(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, b BOOLEAN, n DECIMAL(12,4), free NUMERIC, d REAL, s TEXT, y BLOB, dt DATE, tm TIME, ts DATETIME, tz TIMESTAMPTZ, u UUID)",
        "INSERT INTO t VALUES (1, 1, 5.1, 1e20, 1e-7, 'é ', x'00ff', '2024-02-29', '7:08', '2024-05-06T07:08:10.500', '2024-05-06 07:08:09+02:00', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'),"
            + " (2, 0, -0.0001, 0.1, 1e22, '', x'', '1000-01-01', '00:00:00', '2000-01-01', NULL, NULL), (3, NULL, 100, NULL, 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL)");
  }
}
