package io.rowferry.connectors.duckdb;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlDdlGenerator;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Generates DuckDB DDL. Keys and indexes are created only on request, because DuckDB keeps them in
 * memory. Foreign keys never are, because DuckDB then refuses most changes to the parent table.
 */
final class DuckDbDdlGenerator extends SqlDdlGenerator {
  private final DuckDbDialect own;

  DuckDbDdlGenerator(DuckDbDialect dialect) {
    super(dialect);
    this.own = dialect;
  }

  @Override
  protected Column widen(Column column, Table table) {
    String type = DuckDbTypes.widen(column.type());
    return Column.of(column.name(), type, DuckDbTypes.parse(type), column.nullable());
  }

  @Override
  protected Optional<String> nameProblem(String name) {
    return Optional.empty();
  }

  @Override
  protected List<String> prerequisites(Table table) {
    String schema = DuckDbCatalog.schemaOf(table.name());
    return schema.equals(DuckDbCatalog.DEFAULT_SCHEMA)
        ? List.of()
        : List.of("CREATE SCHEMA IF NOT EXISTS " + own.settings().schema(schema));
  }

  @Override
  public boolean changesColumnTypes() {
    return true;
  }

  @Override
  protected TableDdl create(Table table, List<String> columnDefinitions) {
    List<String> parts = new ArrayList<>(columnDefinitions);
    table.nativeParts().clauses().stream()
        .filter(clause -> clause.column() == null)
        .forEach(check -> parts.add(check.sql()));
    List<SchemaObject> deferred = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    if (own.settings().createKeys()) {
      deferredPrimaryKey(table).ifPresent(deferred::add);
      deferred.addAll(indexes(table));
    } else if (!table.primaryKey().isEmpty() || !table.indexes().isEmpty()) {
      notes.add(
          "its keys and indexes, which DuckDB would keep in memory (the parameter "
              + DuckDbSettings.CREATE_KEYS
              + "=true creates them)");
    }
    table.foreignKeys().forEach(key -> notes.add("the foreign key to " + key.parent()));
    return new TableDdl(List.of(createTable(table, parts)), table.columns(), deferred, notes);
  }

  @Override
  public List<SchemaObject> indexes(Table wanted) {
    return wanted.indexes().stream().map(index -> index(wanted.name(), index)).toList();
  }

  SchemaObject index(TableName table, Index index) {
    return indexInSchema(
        table,
        index,
        requireNonNullElse(index.definition(), "(" + dialect.list(index.columns()) + ")"));
  }
}
