package io.rowferry.connectors.sqlite;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlDdlGenerator;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/**
 * Generates SQLite DDL. Keys are created with the table, because SQLite cannot add them later.
 * Indexes are added after the load.
 */
final class SqliteDdlGenerator extends SqlDdlGenerator {
  SqliteDdlGenerator(SqlDialect dialect) {
    super(dialect);
  }

  @Override
  protected Column widen(Column column, Table table) {
    String type = SqliteTypes.widen(column.type());
    return Column.of(column.name(), type, SqliteTypes.parse(type), column.nullable());
  }

  @Override
  protected Optional<String> nameProblem(String name) {
    return Optional.empty();
  }

  @Override
  protected TableDdl create(Table table, List<String> columnDefinitions) {
    String body = table.nativeParts().body();
    // The source's own table body already has the UNIQUE clauses, which are the indexes without a
    // definition.
    List<SchemaObject> indexes =
        table.indexes().stream()
            .filter(index -> body == null || index.definition() != null)
            .map(index -> index(table.name(), index))
            .toList();
    if (body != null) {
      return new TableDdl(
          List.of("CREATE TABLE " + dialect.qualified(table.name()) + " " + body),
          table.columns(),
          indexes,
          List.of());
    }
    List<String> parts = withPrimaryKey(table, columnDefinitions);
    table.foreignKeys().forEach(key -> parts.add(references(dialect, key)));
    List<String> notes =
        table.nativeParts().clauses().stream()
            .filter(clause -> clause.column() == null)
            .map(clause -> "constraint " + clause.name())
            .toList();
    return new TableDdl(
        List.of(createTable(table, parts)),
        table.columns().stream().map(Column::plain).toList(),
        indexes,
        notes);
  }

  SchemaObject index(TableName table, Index index) {
    String name = dialect.quote(index.name());
    String definition =
        requireNonNullElse(index.definition(), "(" + dialect.list(index.columns()) + ")");
    return new SchemaObject(
        SchemaObject.Type.INDEX,
        table,
        index.name(),
        createIndex(table, index.name(), index.unique(), definition),
        "DROP INDEX " + name);
  }

  /** SQLite cannot change a column's type. It need not, because a column holds any value. */
  @Override
  protected List<String> change(Column present, Column wanted) {
    return List.of();
  }
}
