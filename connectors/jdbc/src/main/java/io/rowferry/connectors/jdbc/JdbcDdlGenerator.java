package io.rowferry.connectors.jdbc;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sql.SqlDdlGenerator;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.ObjectNames;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Generates standard DDL. A table is created with only its columns. Its key and indexes are added
 * after the load.
 */
final class JdbcDdlGenerator extends SqlDdlGenerator {
  private final JdbcCatalog catalog;

  JdbcDdlGenerator(JdbcCatalog catalog) {
    super(catalog.connection().dialect());
    this.catalog = catalog;
  }

  @Override
  protected Column widen(Column column, Table table) {
    boolean keyed =
        table.primaryKey().contains(column.name())
            || table.indexes().stream()
                .anyMatch(index -> index.unique() && index.columns().contains(column.name()));
    return catalog.databaseInfo().types().widen(column, keyed);
  }

  @Override
  protected Optional<String> nameProblem(String name) {
    int maxLength = catalog.databaseInfo().maxNameLength();
    return maxLength > 0 && name.length() > maxLength
        ? Optional.of("is longer than the sink's " + maxLength + " characters")
        : Optional.empty();
  }

  @Override
  protected List<String> prerequisites(Table table) {
    String schema = table.name().schema();
    if (!catalog.searchPath().contains(schema) && !catalog.hasSchema(schema)) {
      throw StoreException.permanent(
          "The sink has no schema " + schema + ". Create it, or name another with --sink-schema.");
    }
    return List.of();
  }

  @Override
  protected TableDdl create(Table table, List<String> columnDefinitions) {
    TableName name = table.name();
    List<SchemaObject> deferred = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    deferredPrimaryKey(table).ifPresent(deferred::add);
    for (Index index : table.indexes()) {
      if (index.columns().isEmpty()) {
        notes.add("index " + index.name());
      } else {
        deferred.add(index(name, index));
      }
    }
    table
        .nativeParts()
        .clauses()
        .forEach(clause -> notes.add("the automatic numbering or default of " + clause.name()));
    // Foreign keys are not created, because the next load could not disable them.
    table.foreignKeys().forEach(key -> notes.add("the foreign key to " + key.parent()));
    return new TableDdl(
        List.of(createTable(table, columnDefinitions)),
        table.columns().stream().map(Column::plain).toList(),
        deferred,
        notes);
  }

  SchemaObject index(TableName table, Index index) {
    String name = ObjectNames.forTable(table, index.name());
    return new SchemaObject(
        SchemaObject.Type.INDEX,
        table,
        name,
        createIndex(table, name, index.unique(), "(" + dialect.list(index.columns()) + ")"),
        "");
  }
}
