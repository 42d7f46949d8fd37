package io.rowferry.activities.testing;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.tds.StandIn;
import io.rowferry.connectors.oracle.StandInDriver;
import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * An empty database of one engine, read through plain JDBC so that the product never checks itself.
 */
public record Db(Flavor flavor, Database database) implements Place {

  private static final String LAX =
      "SET sql_mode = 'ANSI_QUOTES,PIPES_AS_CONCAT,NO_AUTO_VALUE_ON_ZERO', time_zone = '+00:00'";

  /** A placeholder, then its spelling in each {@link Flavor}. */
  private static final List<List<String>> TYPE_WORDS =
      List.of(
          List.of("{timestamp}", "timestamp(6)", "datetime(6)", "datetime"),
          List.of("{float}", "real", "float", "real"),
          List.of("{double}", "float8", "double", "real"),
          List.of("{blob}", "bytea", "longblob", "blob"),
          List.of("{string}", "text", "char", "text"),
          List.of("{uuid}", "uuid", "char(36)", "uuid"),
          List.of("{uuid cast}", "uuid", "char", "text"),
          List.of(
              "{identity}",
              "int GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
              "int AUTO_INCREMENT PRIMARY KEY",
              "INTEGER PRIMARY KEY"));

  /** An engine that the tests run on. */
  public enum Flavor {
    POSTGRES,
    MYSQL,
    MARIADB,
    SQLITE,
    ORACLE,
    ORACLE_STAND_IN,
    SQLSERVER,
    SQLSERVER_STAND_IN;

    public boolean isSqlServer() {
      return this == SQLSERVER || this == SQLSERVER_STAND_IN;
    }

    public boolean isOracle() {
      return this == ORACLE || this == ORACLE_STAND_IN;
    }

    public Db create() {
      return new Db(
          this,
          switch (this) {
            case POSTGRES -> TestServers.postgres().createDatabase();
            case MYSQL -> TestServers.mysql().createDatabase();
            case MARIADB -> TestServers.mariadb().createDatabase();
            case SQLITE -> new Database("", "jdbc:sqlite:" + temporaryFile(), "", "");
            case SQLSERVER -> withSnapshots(SqlServerDb.createDatabase());
            case SQLSERVER_STAND_IN -> withSnapshots(StandIn.createDatabase());
            case ORACLE -> OracleDb.createDatabase();
            case ORACLE_STAND_IN -> StandInDriver.createDatabase();
          });
    }

    private Database withSnapshots(Database database) {
      return new Db(this, database)
          .run("ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON")
          .database();
    }

    private static Path temporaryFile() {
      try {
        return Files.createTempFile(
                Files.createDirectories(Path.of("target", "databases")), "test", ".db")
            .toAbsolutePath();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public Map<String, Object> endpoint() {
    return Map.of(
        "connect", database.url(), "user", database.user(), "password", database.password());
  }

  public Db as(String user, String password) {
    return new Db(flavor, new Database(database.name(), database.url(), user, password));
  }

  /** Double quotes mean a name in every engine, and MySQL accepts its odd dates. */
  public Connection connect() throws SQLException {
    Connection connection = database.connect();
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          switch (flavor) {
            case POSTGRES -> "SET TimeZone = 'UTC'";
            case MYSQL -> LAX + ", cte_max_recursion_depth = 10000000";
            case MARIADB -> LAX + ", max_recursive_iterations = 10000000";
            case SQLITE -> "PRAGMA busy_timeout = 60000";
            case SQLSERVER, SQLSERVER_STAND_IN -> "SET QUOTED_IDENTIFIER ON";
            case ORACLE, ORACLE_STAND_IN -> OracleDb.SETTINGS;
          });
    }
    return connection;
  }

  /** Puts this engine's own words for the types that are written in braces. */
  public String spell(String sql) {
    if (flavor.isSqlServer()) {
      return SqlServerDb.spell(sql);
    }
    if (flavor.isOracle()) {
      return OracleDb.spell(sql);
    }
    int place = flavor == Flavor.POSTGRES ? 1 : flavor == Flavor.SQLITE ? 3 : 2;
    String spelt = sql;
    for (List<String> words : TYPE_WORDS) {
      spelt = spelt.replace(words.get(0), words.get(place));
    }
    return spelt;
  }

  /** Adds a trigger that writes the id of each inserted row to another table. */
  public Db logInserts(String table, String log) {
    if (flavor.isSqlServer()) {
      return run(
          "CREATE TRIGGER logs ON %s AFTER INSERT AS INSERT INTO %s SELECT id FROM inserted"
              .formatted(table, log));
    }
    String head = "CREATE TRIGGER logs AFTER INSERT ON " + table + " FOR EACH ROW ";
    String body =
        "BEGIN INSERT INTO "
            + log
            + (flavor.isOracle() ? " VALUES (:NEW.id); " : " VALUES (NEW.id); ");
    return flavor == Flavor.POSTGRES
        ? run(
            "CREATE FUNCTION logs() RETURNS trigger LANGUAGE plpgsql AS '"
                + body
                + "RETURN NULL; END'",
            head + "EXECUTE FUNCTION logs()")
        : run(head + body + (flavor.isOracle() ? "END;" : "END"));
  }

  /** How many rows the planner's statistics say that the table has. */
  public long analysedRows(String table) {
    return Long.parseLong(
        rows(switch (flavor) {
              case POSTGRES ->
                  "SELECT reltuples::int8 FROM pg_class WHERE relname = '" + table + "'";
              case MYSQL, MARIADB ->
                  "SELECT n_rows FROM mysql.innodb_table_stats WHERE database_name = database() AND table_name = '"
                      + table
                      + "'";
              case SQLITE ->
                  "SELECT CAST(stat AS int) FROM sqlite_stat1 WHERE tbl = '" + table + "'";
              case SQLSERVER, SQLSERVER_STAND_IN ->
                  flavor == Flavor.SQLSERVER
                      ? "SELECT rows FROM sys.dm_db_stats_properties(OBJECT_ID('" + table + "'), 1)"
                      : "SELECT rows FROM sys.analysed WHERE name = '" + table + "'";
              case ORACLE, ORACLE_STAND_IN ->
                  "SELECT num_rows FROM all_tables"
                      + OracleDb.OWN
                      + " AND lower(table_name) = '"
                      + table
                      + "'";
            })
            .get(0));
  }

  public Db run(String... statements) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String sql : statements) {
        for (String part : flavor.isOracle() ? OracleDb.singly(sql) : List.of(sql)) {
          statement.execute(spell(part));
        }
      }
      return this;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Inserts a row for each {@code n} from 1 to {@code rows}, made by the select list. */
  public Db fill(String table, int rows, String selectList) {
    if (flavor.isSqlServer()) {
      return run(
          "INSERT INTO %s SELECT %s FROM (SELECT value AS n FROM GENERATE_SERIES(1, %d)) g"
              .formatted(table, selectList, rows));
    }
    if (flavor.isOracle()) {
      return run(
          "INSERT INTO %s SELECT %s FROM (SELECT LEVEL n FROM dual CONNECT BY LEVEL <= %d)"
              .formatted(table, selectList, rows));
    }
    return run(
        "INSERT INTO "
            + table
            + " WITH RECURSIVE g(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM g WHERE n < "
            + rows
            + ") SELECT "
            + selectList
            + " FROM g");
  }

  /** Each row's cells with bars between them, sorted. NULL is {@code <null>}. */
  public List<String> rows(String query) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(spell(query))) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(
              flavor.isOracle()
                  ? OracleDb.cell(result, column)
                  : flavor.isSqlServer() ? SqlServerDb.cell(result, column) : cell(result, column));
        }
        rows.add(row.toString());
      }
      Collections.sort(rows);
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String cell(ResultSet result, int column) throws SQLException {
    return !List.of(Types.TIME, Types.DATE).contains(result.getMetaData().getColumnType(column))
            && result.getObject(column) instanceof byte[] bytes
        ? "0x" + HexFormat.of().formatHex(bytes)
        : requireNonNullElse(result.getString(column), "<null>");
  }

  @Override
  public String withSmallNames(String text) {
    return flavor.isOracle() ? OracleDb.withSmallNames(text) : text;
  }

  public List<String> all(String table) {
    return rows("SELECT * FROM " + table);
  }

  public List<String> tables() {
    return rows(
        switch (flavor) {
          case POSTGRES ->
              "SELECT tablename FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')";
          case MYSQL, MARIADB ->
              "SELECT table_name FROM information_schema.tables WHERE table_schema = database() AND table_type = 'BASE TABLE'";
          case SQLITE ->
              "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'";
          case SQLSERVER, SQLSERVER_STAND_IN -> "SELECT name FROM sys.tables";
          case ORACLE, ORACLE_STAND_IN ->
              "SELECT lower(table_name) FROM all_tables" + OracleDb.OWN + " AND dropped = 'NO'";
        });
  }

  /** Without the primary key's. */
  public List<String> indexes(String table) {
    return rows(
        switch (flavor) {
          case POSTGRES ->
              "SELECT indexname FROM pg_indexes WHERE indexname NOT LIKE '%pkey' AND tablename = '"
                  + table
                  + "'";
          case MYSQL, MARIADB ->
              "SELECT DISTINCT index_name FROM information_schema.statistics WHERE table_schema = database() AND index_name <> 'PRIMARY' AND table_name = '"
                  + table
                  + "'";
          case SQLITE -> "SELECT name FROM pragma_index_list('" + table + "') WHERE origin <> 'pk'";
          case SQLSERVER, SQLSERVER_STAND_IN ->
              "SELECT name FROM sys.indexes WHERE index_id > 0 AND is_primary_key = 0 AND is_disabled = 0 AND object_id = OBJECT_ID('"
                  + table
                  + "')";
          case ORACLE, ORACLE_STAND_IN ->
              "SELECT lower(index_name) FROM all_indexes%1$s AND index_type <> 'LOB' AND lower(table_name) = '%2$s' AND index_name NOT IN (SELECT index_name FROM all_constraints%1$s AND constraint_type = 'P')"
                  .formatted(OracleDb.OWN, table);
        });
  }

  /** The tables that a table's foreign keys point to. */
  public List<String> parents(String table) {
    return rows(
        switch (flavor) {
          case POSTGRES ->
              "SELECT confrelid::regclass FROM pg_constraint WHERE contype = 'f' AND convalidated AND conrelid = '"
                  + table
                  + "'::regclass";
          case MYSQL, MARIADB ->
              "SELECT referenced_table_name FROM information_schema.referential_constraints WHERE constraint_schema = database() AND table_name = '"
                  + table
                  + "'";
          case SQLITE -> "SELECT \"table\" FROM pragma_foreign_key_list('" + table + "')";
          case SQLSERVER, SQLSERVER_STAND_IN ->
              "SELECT OBJECT_NAME(referenced_object_id) FROM sys.foreign_keys WHERE is_not_trusted = 0 AND parent_object_id = OBJECT_ID('"
                  + table
                  + "')";
          case ORACLE, ORACLE_STAND_IN ->
              "SELECT (SELECT lower(table_name) FROM all_constraints p WHERE p.owner = k.r_owner AND p.constraint_name = k.r_constraint_name) FROM all_constraints k%s AND constraint_type = 'R' AND status = 'ENABLED' AND validated = 'VALIDATED' AND lower(table_name) = '%s'"
                  .formatted(OracleDb.OWN, table);
        });
  }

  /** Staging tables, and ledger records other than watermarks. */
  @Override
  public List<String> leftovers() {
    List<String> tables = tables();
    List<String> records =
        tables.contains("rowferry_ledger")
            ? rows("SELECT scope, kind, name FROM rowferry_ledger WHERE scope <> 'watermarks'")
            : List.of();
    return Stream.concat(
            tables.stream().filter(table -> table.startsWith("rowferry_stage")), records.stream())
        .toList();
  }
}
