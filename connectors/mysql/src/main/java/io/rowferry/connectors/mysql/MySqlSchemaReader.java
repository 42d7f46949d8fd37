package io.rowferry.connectors.mysql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Operation;
import io.rowferry.connectors.schema.ColumnValue;
import io.rowferry.connectors.schema.DatabaseSchema;
import io.rowferry.connectors.schema.OtherObject;
import io.rowferry.connectors.schema.SchemaColumn;
import io.rowferry.connectors.schema.SchemaSequence;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.schema.SchemaTableBuilder;
import io.rowferry.connectors.sql.schema.SqlSchemaReader;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a MySQL or MariaDB schema. The columns of all tables come from one query. The rest comes
 * from SHOW CREATE TABLE, because {@code information_schema} garbles expressions that are not in
 * ASCII.
 */
final class MySqlSchemaReader extends SqlSchemaReader {
  private static final String NUMBERING_NOTE =
      "An auto-increment column is numbered if an INSERT omits it, or gives DEFAULT or NULL. The number 0 is stored as it is, and an explicit number does not advance the counter.";

  MySqlSchemaReader(SqlConnection connection) {
    super(connection, new MySqlExpressions(connection).reader());
  }

  @Override
  public DatabaseSchema read(Set<String> moreSchemas, Predicate<TableName> selects) {
    Set<String> schemas = new TreeSet<>(moreSchemas);
    connection.text("SELECT database()").ifPresent(schemas::add);
    if (schemas.isEmpty()) {
      throw StoreException.permanent("The source's URL names no database.");
    }
    List<SchemaTable> tables = new ArrayList<>();
    List<SchemaSequence> sequences = new ArrayList<>();
    List<OtherObject> others = new ArrayList<>();
    for (String schema : schemas) {
      Map<String, List<Column>> columns = columns(schema);
      for (Map.Entry<String, String> entry :
          connection.query(
              "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = ? AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED', 'SEQUENCE') ORDER BY CAST(table_name AS BINARY)",
              row -> Map.entry(row.getString(1), row.getString(2)),
              schema)) {
        TableName name = new TableName(schema, entry.getKey());
        if (entry.getValue().equals("SEQUENCE")) {
          unlessDenied("sequence", name, others, () -> sequences.add(sequence(name)));
        } else {
          unlessDenied(
              "table",
              name,
              others,
              () ->
                  tables.add(
                      table(
                          name, columns.getOrDefault(name.name(), List.of()), selects.test(name))));
        }
      }
      others.addAll(new MySqlOtherObjects(connection, schema).list());
    }
    boolean numbered =
        tables.stream()
            .flatMap(table -> table.columns().stream())
            .anyMatch(column -> column.value() instanceof ColumnValue.Identity);
    return new DatabaseSchema(
        connection.text("SELECT database()").orElse(schemas.iterator().next()),
        tables,
        sequences,
        others,
        numbered ? List.of(NUMBERING_NOTE) : List.of());
  }

  @Override
  public List<SchemaTable> complete(List<Table> tables) {
    return tables.stream().map(table -> table(table.name(), table.columns(), false)).toList();
  }

  private Map<String, List<Column>> columns(String schema) {
    Map<String, List<Column>> columns = new HashMap<>();
    ServerFlavor server = ServerFlavor.of(connection);
    connection
        .query(
            "SELECT table_name, column_name, column_type, collation_name, is_nullable = 'YES', generation_expression <> '' FROM information_schema.columns WHERE table_schema = ? ORDER BY ordinal_position",
            row -> {
              String type = row.getString(3);
              return Map.entry(
                  row.getString(1),
                  new Column(
                      row.getString(2),
                      row.getString(4) == null ? type : type + " COLLATE " + row.getString(4),
                      server.type(type),
                      row.getBoolean(5),
                      row.getBoolean(6),
                      null,
                      null,
                      false));
            },
            schema)
        .forEach(
            found ->
                columns
                    .computeIfAbsent(found.getKey(), table -> new ArrayList<>())
                    .add(found.getValue()));
    return columns;
  }

  private SchemaTable table(TableName name, List<Column> columns, boolean readsRows) {
    String created =
        connection
            .query("SHOW CREATE TABLE " + dialect.qualified(name), row -> row.getString(2))
            .get(0);
    SchemaTableBuilder table =
        new MySqlTableParser(connection, expressions, name, columns, created).parse();
    if (readsRows) {
      findBooleans(table);
    }
    return table.build(created);
  }

  /** A {@code tinyint(1)} is a boolean if neither its default nor any row has another value. */
  private void findBooleans(SchemaTableBuilder table) {
    List<SchemaTableBuilder.ColumnBuilder> candidates =
        table.columns().stream().filter(column -> mayBeBoolean(column.build())).toList();
    if (candidates.isEmpty()) {
      return;
    }
    String query =
        candidates.stream()
            .map(column -> "max(" + dialect.quote(column.name()) + " NOT IN (0, 1))")
            .collect(joining(", ", "SELECT ", " FROM " + dialect.qualified(table.name())));
    connection.query(
        query,
        row -> {
          for (int index = 0; index < candidates.size(); index++) {
            if (!row.getBoolean(index + 1)) {
              candidates.get(index).logicalType(ValueType.of(Kind.BOOLEAN));
            }
          }
          return true;
        });
  }

  private static boolean mayBeBoolean(SchemaColumn column) {
    if (!column.column().nativeType().matches("tinyint\\(1\\)( unsigned)?")) {
      return false;
    }
    ColumnValue value = column.value();
    if (value instanceof ColumnValue.Default given) {
      return given.expression().tree() instanceof Expression.Literal literal
          && ("0".equals(literal.value()) || "1".equals(literal.value()));
    }
    // An expression that is not a condition may give other numbers for later rows.
    return value == null
        || (value instanceof ColumnValue.Generated generated
            && isCondition(generated.expression().tree()));
  }

  private static boolean isCondition(@Nullable Expression expression) {
    return expression != null
        && (expression.type().is(Kind.BOOLEAN)
            || (expression instanceof Expression.Call call
                && call.operation() == Operation.CAST
                && isCondition(call.arguments().get(0))));
  }

  private SchemaSequence sequence(TableName name) {
    return connection
        .query(
            "SELECT start_value, increment, minimum_value, maximum_value, cycle_option FROM "
                + dialect.qualified(name),
            row ->
                new SchemaSequence(
                    name,
                    new BigInteger(row.getString(1)),
                    row.getLong(2) == 0 ? 1 : row.getLong(2),
                    new BigInteger(row.getString(3)),
                    new BigInteger(row.getString(4)),
                    row.getBoolean(5)))
        .get(0);
  }
}
