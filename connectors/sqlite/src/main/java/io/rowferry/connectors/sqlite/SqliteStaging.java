package io.rowferry.connectors.sqlite;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Moves staged rows into a SQLite table. Statements use OR ABORT to override the table's own ON
 * CONFLICT clause, which could drop a row or substitute a default.
 */
final class SqliteStaging extends SqlStaging {
  private static final Pattern COLLATE = Pattern.compile("(?i)\\sCOLLATE\\s+[\"'`\\[]?(\\w+)");

  SqliteStaging(SqlConnection connection, SqliteTables tables) {
    super(connection, tables);
  }

  /**
   * Gives the staging table the target's affinities and collations. The type ANY is omitted,
   * because it has no affinity in a STRICT table but numeric affinity in any other.
   */
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    Table table = new SqliteCatalog(connection).describe(like);
    Map<String, String> collations = collations(table);
    tables.drop(staging);
    StringJoiner parts = new StringJoiner(", ", " (", ")");
    columns.forEach(
        name ->
            parts.add(
                dialect.quote(name)
                    + " "
                    + table.column(name).orElseThrow().nativeType().replaceFirst("(?i)^any$", "")
                    + collations.getOrDefault(name, "")));
    // A check that refers to the target table by name would be invalid in the staging table.
    checks(table, columns).stream()
        .map(NativeParts.Clause::sql)
        .filter(check -> !SqlText.mentions(check, like.name()))
        .forEach(parts::add);
    connection.execute("CREATE TABLE " + dialect.qualified(staging) + parts);
  }

  @Override
  public long deleteAbsent(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    connection.execute(
        "CREATE INDEX "
            + dialect.quote(keys.name() + "_index")
            + " ON "
            + dialect.qualified(keys)
            + " ("
            + dialect.list(key)
            + ")");
    return super.deleteAbsent(target, keys, key, filter);
  }

  @Override
  protected String insertPrefix(TableName target, List<String> columns) {
    return super.insertPrefix(target, columns).replaceFirst("INSERT", "INSERT OR ABORT");
  }

  @Override
  protected void update(
      TableName target, TableName staging, List<String> columns, List<String> key) {
    connection.execute(
        updateFrom(target, staging, columns, key).replaceFirst("UPDATE", "UPDATE OR ABORT"));
  }

  /**
   * Parses each column's COLLATE clause from the table's definition, because no pragma shows it. A
   * definition lists the columns first, in order.
   */
  private static Map<String, String> collations(Table table) {
    List<String> items =
        SqlText.items(requireNonNullElse(table.nativeParts().body(), "(").substring(1));
    Map<String, String> collations = new HashMap<>();
    for (int i = 0; i < Math.min(items.size(), table.columns().size()); i++) {
      Matcher clause = COLLATE.matcher(SqlText.outermost(items.get(i)));
      if (clause.find()) {
        collations.put(table.columns().get(i).name(), " COLLATE " + clause.group(1));
      }
    }
    return collations;
  }
}
