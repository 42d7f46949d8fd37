package io.rowferry.activities.stream;

import static io.rowferry.activities.ledger.LedgerFormat.each;

import io.rowferry.activities.ledger.StoredMapping.StoredColumn;
import io.rowferry.activities.ledger.StoredName;
import io.rowferry.activities.ledger.StoredTablePlan.StoredForeignKey;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stored {@link Table}. */
record StoredDefinition(
    StoredName name,
    String storage,
    List<StoredColumn> columns,
    List<String> primaryKey,
    List<StoredIndexDefinition> indexes,
    List<StoredForeignKey> foreignKeys,
    StoredNativeParts nativeParts)
    implements StreamRecord {

  static StoredDefinition of(Table table) {
    return new StoredDefinition(
        StoredName.of(table.name()),
        table.storage().name(),
        each(table.columns(), StoredColumn::of),
        table.primaryKey(),
        each(table.indexes(), StoredIndexDefinition::of),
        each(table.foreignKeys(), StoredForeignKey::of),
        StoredNativeParts.of(table.nativeParts()));
  }

  Table restore() {
    return new Table(
        name.restore(),
        Table.Storage.valueOf(storage),
        each(columns, StoredColumn::restore),
        primaryKey,
        each(indexes, StoredIndexDefinition::restore),
        each(foreignKeys, StoredForeignKey::restore),
        nativeParts.restore());
  }

  record StoredIndexDefinition(
      String name, List<String> columns, boolean unique, @Nullable String definition) {
    static StoredIndexDefinition of(Index index) {
      return new StoredIndexDefinition(
          index.name(), index.columns(), index.unique(), index.definition());
    }

    Index restore() {
      return new Index(name, columns, unique, definition);
    }
  }

  record StoredNativeParts(
      @Nullable String body,
      List<StoredClause> clauses,
      List<StoredUserType> types,
      List<String> leftBehind) {
    static StoredNativeParts of(NativeParts parts) {
      return new StoredNativeParts(
          parts.body(),
          each(
              parts.clauses(),
              clause -> new StoredClause(clause.name(), clause.column(), clause.sql())),
          each(
              parts.types(),
              type ->
                  new StoredUserType(
                      type.schema(), type.qualifiedName(), type.column(), type.statement())),
          parts.leftBehind());
    }

    NativeParts restore() {
      return new NativeParts(
          body,
          each(
              clauses,
              clause -> new NativeParts.Clause(clause.name(), clause.column(), clause.sql())),
          each(
              types,
              type ->
                  new NativeParts.UserType(
                      type.schema(), type.qualifiedName(), type.column(), type.statement())),
          leftBehind);
    }
  }

  record StoredClause(String name, @Nullable String column, String sql) {}

  record StoredUserType(
      String schema, String qualifiedName, String column, @Nullable String statement) {}
}
