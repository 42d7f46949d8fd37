package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.sink.ShadowTables;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Creates a table like another, and puts it in that table's place inside the transaction. */
record DuckDbShadowTables(DuckDbCatalog catalog) implements ShadowTables {
  private static final Pattern CONSTANT =
      Pattern.compile("NULL|-?[\\d.]+|'(?:[^']++|'')*+'|CAST\\('[^']*' AS [A-Z]+\\)");

  @Override
  public Optional<String> whyNotSwappable(Table table) {
    TableName name = table.name();
    if (table.storage() != Table.Storage.ORDINARY) {
      return Optional.of("it is not an ordinary table");
    }
    if (catalog.foreignKeys().stream()
        .anyMatch(key -> key.table().equals(name) || key.parent().equals(name))) {
      return Optional.of("it is part of a foreign key");
    }
    if (!catalog.indexes(table).isEmpty() || catalog.hasDependencies(name)) {
      return Optional.of("an index or a sequence is tied to it");
    }
    // After a crash, DuckDB cannot replay the renaming of a table whose definition calls a
    // function.
    boolean computes =
        table.columns().stream().anyMatch(Column::generated)
            || table.nativeParts().clauses().stream().anyMatch(clause -> clause.column() == null)
            || !catalog.defaults(name).values().stream().allMatch(CONSTANT.asMatchPredicate());
    return computes
        ? Optional.of("it has a check, a generated column or a computed default")
        : Optional.empty();
  }

  @Override
  public void create(Pair pair, List<String> withoutIndexes) {
    drop(pair.shadow());
    execute("CREATE TABLE " + qualified(pair.shadow()) + catalog.definition(pair.table()));
    copyComments(pair);
  }

  @Override
  public boolean swap(String runId, List<Pair> pairs) {
    catalog.dialect().beforeWrite();
    for (Pair pair : pairs) {
      if (whyNotSwappable(catalog.describe(pair.table())).isPresent()
          || !catalog.definition(pair.table()).equals(catalog.definition(pair.shadow()))
          || !catalog.comments(pair.table()).equals(catalog.comments(pair.shadow()))) {
        return false;
      }
    }
    pairs.forEach(this::replace);
    return true;
  }

  @Override
  public boolean swapCommits() {
    return false;
  }

  @Override
  public void drop(TableName shadow) {
    execute("DROP TABLE IF EXISTS " + qualified(shadow));
  }

  /** Drops the table, and gives its name to the shadow table. Views find it by that name. */
  void replace(Pair pair) {
    TableName table = catalog.describe(pair.table()).name();
    execute("DROP TABLE " + qualified(table));
    execute(
        "ALTER TABLE "
            + qualified(pair.shadow())
            + " RENAME TO "
            + catalog.dialect().quote(table.name()));
    catalog.dialect().link().memory().replaced(table);
  }

  private void copyComments(Pair pair) {
    DuckDbDialect dialect = catalog.dialect();
    catalog
        .comments(pair.table())
        .forEach(
            (column, comment) ->
                execute(
                    "COMMENT ON "
                        + (column.isEmpty()
                            ? "TABLE " + qualified(pair.shadow())
                            : "COLUMN " + qualified(pair.shadow()) + "." + dialect.quote(column))
                        + " IS "
                        + dialect.literal(comment)));
  }

  private String qualified(TableName table) {
    return catalog.dialect().qualified(table);
  }

  private void execute(String statement) {
    catalog.connection().execute(statement);
  }
}
