package io.rowferry.testkit;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.servers.Database;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How tests create, fill and inspect the databases of one SQL engine, and which features that
 * engine has. Each store's module implements it in its test code.
 */
public interface TestDialect {
  /** Creates an empty database, and starts the server first if necessary. */
  Database createDatabase();

  /** Creates an empty database and runs the statements in it. */
  default Db create(String... statements) {
    return new Db(this, createDatabase()).run(statements);
  }

  /** Opens a plain JDBC connection. */
  default Connection connect(Database database) throws SQLException {
    return database.connect();
  }

  Set<StoreFeature> features();

  default boolean hasTriggers() {
    return true;
  }

  /** Whether a table that a copy creates gets the source's foreign keys. */
  default boolean getsForeignKeys() {
    return true;
  }

  /** The statement that prepares each test connection. Double quotes must then delimit a name. */
  String sessionSettings();

  /**
   * Rewrites a test's SQL for this engine. Tests write these types in braces, since engines name
   * them differently: {@code {timestamp}, {float}, {double}, {blob}, {uuid}, {identity}} for a
   * generated primary key, and {@code {string}, {uuid cast}} as the targets of a CAST.
   */
  String translate(String sql);

  /** Splits a statement that this engine cannot run as one. */
  default List<String> split(String sql) {
    return List.of(sql);
  }

  /** A statement that inserts the select list once for each {@code n} from 1 to {@code rows}. */
  default String insertSeries(String table, int rows, String selectList) {
    return "INSERT INTO %s WITH RECURSIVE g(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM g WHERE n < %d) SELECT %s FROM g"
        .formatted(table, rows, selectList);
  }

  /** The statements that create a trigger, which writes each inserted row's id to {@code log}. */
  default List<String> insertLogTrigger(String table, String log) {
    return List.of(
        "CREATE TRIGGER logs AFTER INSERT ON %s FOR EACH ROW BEGIN INSERT INTO %s VALUES (NEW.id); END"
            .formatted(table, log));
  }

  /** The type of a generated primary key that never reuses the number of a deleted row. */
  default String monotonicIdentity() {
    return "{identity}";
  }

  /** The placeholder for a parameter that is bound as text and stored in a column of this type. */
  default String textParameter(String type) {
    return "?";
  }

  /** An expression that shows a column of one bit as 0 or 1. */
  default String bitAsNumber(String column) {
    return column;
  }

  /** A query for the names of the user's tables. */
  String tablesQuery();

  /** A query for the names of a table's usable indexes, other than the primary key's. */
  String indexesQuery(String table);

  /** A query for the tables that a table's validated foreign keys refer to. */
  String parentsQuery(String table);

  /** A query for a table's row count in the planner's statistics. */
  String analysedRowsQuery(String table);

  /** Formats one value of a result. Bytes are hexadecimal, and NULL is {@code <null>}. */
  default String cell(ResultSet result, int column) throws SQLException {
    return !List.of(Types.TIME, Types.DATE).contains(result.getMetaData().getColumnType(column))
            && result.getObject(column) instanceof byte[] bytes
        ? "0x" + HexFormat.of().formatHex(bytes)
        : requireNonNullElse(result.getString(column), "<null>");
  }

  /** See {@link TestStore#lowerCaseNames}. */
  default String lowerCaseNames(String text) {
    return text;
  }

  /**
   * The statements that create and fill a table {@code t} with a column of each of this engine's
   * types. Its rows have the ids 1, 2 and 3, and rows 1 and 2 differ in every column. Only an
   * engine that is the source of other stores' contracts needs it.
   */
  default List<String> everyTypeTable() {
    throw new UnsupportedOperationException(this + " has no table of every type.");
  }

  /** Replaces each key of the map by its value. It is a helper for {@link #translate}. */
  static String replaceAll(String sql, Map<String, String> replacements) {
    String result = sql;
    for (Map.Entry<String, String> replacement : replacements.entrySet()) {
      result = result.replace(replacement.getKey(), replacement.getValue());
    }
    return result;
  }
}
