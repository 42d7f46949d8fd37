package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.batch.Instants;
import io.rowferry.servers.Database;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.StoreFeature;
import io.rowferry.testkit.TestDialect;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import org.duckdb.DuckDBDriver;

/** DuckDB, for tests. Each database is a file under {@code target}. */
public enum DuckDbTestDialect implements TestDialect {
  DUCKDB(""),
  /** Created tables get their keys and indexes. */
  DUCKDB_WITH_KEYS(";createKeys=true");

  private static final Map<String, String> TYPES =
      Map.of(
          "{timestamp}",
          "timestamp",
          "{float}",
          "float",
          "{double}",
          "double",
          "{blob}",
          "blob",
          "{string}",
          "varchar",
          "{uuid}",
          "uuid",
          "{uuid cast}",
          "uuid",
          "{identity}",
          "int PRIMARY KEY DEFAULT nextval('ids')",
          "time(6)",
          "time",
          ") STORED",
          ")");

  private final String parameters;

  DuckDbTestDialect(String parameters) {
    this.parameters = parameters;
  }

  /** A path at which there is no file yet. */
  static Path newFile(String name) {
    try {
      Path folder =
          Files.createDirectories(Path.of("target", "databases", UUID.randomUUID().toString()));
      return folder.resolve(name).toAbsolutePath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Db at(Path file) {
    return new Db(this, new Database("", "jdbc:duckdb:" + file + parameters, "", ""));
  }

  @Override
  public Database createDatabase() {
    return at(newFile("test.duckdb")).run("CREATE SEQUENCE ids").database();
  }

  @Override
  public Connection connect(Database database) throws SQLException {
    Properties properties = new Properties();
    // Connections in one process must have the same options.
    properties.put("autoinstall_known_extensions", "false");
    properties.put("jdbc_stream_results", "true");
    String url = database.url().replaceFirst(";.*", "");
    try {
      return new DuckDBDriver().connect(url, properties);
    } catch (SQLException e) {
      if (!String.valueOf(e.getMessage()).contains("different configuration")) {
        throw e;
      }
      // A job has the file open as its source.
      properties.put(DuckDBDriver.DUCKDB_READONLY_PROPERTY, "true");
      return new DuckDBDriver().connect(url, properties);
    }
  }

  @Override
  public Set<StoreFeature> features() {
    return EnumSet.of(
        StoreFeature.EMPTY_STRINGS,
        StoreFeature.NUL_CHARACTERS,
        StoreFeature.FOUR_BYTE_INTEGERS,
        StoreFeature.FOUR_BYTE_FLOATS,
        StoreFeature.ENFORCED_DECIMAL_PRECISION,
        StoreFeature.DECIMAL_SCALE,
        StoreFeature.UNBOUNDED_DECIMALS,
        StoreFeature.DATES_WITHOUT_TIME,
        StoreFeature.PROLEPTIC_GREGORIAN_CALENDAR,
        StoreFeature.EXTREME_TIMESTAMPS,
        StoreFeature.LONG_NAMES,
        StoreFeature.QUOTES_IN_NAMES);
  }

  @Override
  public boolean hasTriggers() {
    return false;
  }

  @Override
  public boolean getsForeignKeys() {
    return false;
  }

  @Override
  public String sessionSettings() {
    return "SET TimeZone = 'UTC'; SET integer_division = true";
  }

  @Override
  public String translate(String sql) {
    return TestDialect.replaceAll(sql, TYPES)
        .replace("time(0)", "time")
        .replace(" ON DELETE CASCADE", "");
  }

  @Override
  public String insertSeries(String table, int rows, String selectList) {
    return "INSERT INTO %s SELECT %s FROM generate_series(1, %d) g(n)"
        .formatted(table, selectList, rows);
  }

  @Override
  public String tablesQuery() {
    return "SELECT table_name FROM duckdb_tables()";
  }

  @Override
  public String indexesQuery(String table) {
    return "SELECT index_name FROM duckdb_indexes() WHERE table_name = '%s'".formatted(table);
  }

  @Override
  public String parentsQuery(String table) {
    return "SELECT referenced_table FROM duckdb_constraints() WHERE constraint_type = 'FOREIGN KEY' AND table_name = '%s'"
        .formatted(table);
  }

  @Override
  public String analysedRowsQuery(String table) {
    return "SELECT estimated_size FROM duckdb_tables() WHERE table_name = '%s'".formatted(table);
  }

  @Override
  public String cell(ResultSet result, int column) throws SQLException {
    if (result.getObject(column) == null) {
      return "<null>";
    }
    return switch (result.getMetaData().getColumnType(column)) {
      case Types.BLOB -> "0x" + HexFormat.of().formatHex(result.getBytes(column));
      case Types.DECIMAL -> result.getBigDecimal(column).toPlainString();
      case Types.TIMESTAMP -> result.getString(column).replaceFirst("\\.0$", "");
      case Types.TIMESTAMP_WITH_TIMEZONE -> instant(result.getObject(column, OffsetDateTime.class));
      default -> result.getString(column);
    };
  }

  /** As PostgreSQL prints it. The driver shows an infinite value as the end of DuckDB's range. */
  private static String instant(OffsetDateTime moment) {
    long micros = moment.toEpochSecond() * 1_000_000 + moment.getNano() / 1000;
    return Math.abs(micros) == Long.MAX_VALUE
        ? (micros < 0 ? "-infinity" : "infinity")
        : Instants.withOwnOffset(moment.withOffsetSameInstant(ZoneOffset.UTC))
            .replace("+00:00", "+00");
  }
}
