package io.rowferry.connectors.duckdb;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlStaging;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

final class DuckDbStaging extends SqlStaging {
  private static final String ROW_ID = "t.rowid";

  private final DuckDbCatalog catalog;

  DuckDbStaging(SqlConnection connection, DuckDbTables tables, DuckDbCatalog catalog) {
    super(connection, tables);
    this.catalog = catalog;
  }

  static List<NativeParts.Clause> checksOn(Table table, List<String> columns) {
    return checks(table, columns);
  }

  /** Keeps the collations, by which a merge compares keys. */
  @Override
  public void create(TableName staging, TableName like, List<String> columns) {
    Table table = catalog.describe(like);
    tables.drop(staging);
    StringJoiner parts = new StringJoiner(", ", " (", ")");
    for (String name : columns) {
      Column column = table.column(name).orElseThrow();
      Matcher collation =
          Pattern.compile("^VARCHAR COLLATE \\S+")
              .matcher(requireNonNullElse(column.definition(), ""));
      parts.add(
          dialect.quote(name) + " " + (collation.find() ? collation.group() : column.nativeType()));
    }
    checks(table, columns).stream()
        .map(NativeParts.Clause::sql)
        .filter(check -> !SqlText.mentions(check, like.name()))
        .forEach(parts::add);
    connection.execute("CREATE TABLE " + dialect.qualified(staging) + parts);
  }

  /**
   * Deletes and inserts where that has the same effect. DuckDB keeps updated values in memory until
   * the commit, but writes inserted rows to the file.
   */
  @Override
  public void merge(TableName target, TableName staging, List<String> columns, List<String> key) {
    boolean whole =
        catalog.describe(target).columns().stream()
            .allMatch(column -> column.generated() || columns.contains(column.name()));
    if (whole
        && catalog.foreignKeys().stream().noneMatch(foreign -> foreign.parent().equals(target))) {
      deleteStaged(target, staging, key, null);
      insertAll(target, staging, columns);
    } else {
      super.merge(target, staging, columns, key);
    }
  }

  /** Leaves the key alone, because DuckDB refuses to set one that a foreign key refers to. */
  @Override
  protected void update(
      TableName target, TableName staging, List<String> columns, List<String> key) {
    Table table = catalog.describe(target);
    List<String> changing =
        columns.stream()
            .filter(
                name ->
                    !key.contains(name)
                        || String.valueOf(table.column(name).orElseThrow().definition())
                            .contains(" COLLATE "))
            .toList();
    if (!changing.isEmpty()) {
      super.update(target, staging, changing, key);
    }
  }

  @Override
  protected void insertAll(TableName target, TableName staging, List<String> columns) {
    dialect.beforeWrite();
    catalog
        .dialect()
        .link()
        .memory()
        .allowColumns(connection, catalog.describe(target).columns().size());
    super.insertAll(target, staging, columns);
  }

  @Override
  public long deleteAbsent(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    return delete(
        target,
        () -> joins(ROW_ID, target, "ANTI", keys, key, filter),
        () -> super.deleteAbsent(target, keys, key, filter));
  }

  @Override
  public long deleteStaged(
      TableName target, TableName keys, List<String> key, @Nullable String filter) {
    return delete(
        target,
        () -> joins(ROW_ID, target, "SEMI", keys, key, filter),
        () -> super.deleteStaged(target, keys, key, filter));
  }

  @Override
  public long deleteWithin(TableName target, @Nullable String filter) {
    if (filter == null) {
      return new DuckDbDeletes(catalog, target).all();
    }
    String query =
        "SELECT rowid FROM " + dialect.qualified(target) + " WHERE " + SqlText.enclosed(filter);
    return delete(target, () -> List.of(query), () -> super.deleteWithin(target, filter));
  }

  @Override
  public long countStaged(TableName target, TableName staging, List<String> key) {
    return joins("count(*)", target, "SEMI", staging, key, null).stream()
        .mapToLong(connection::number)
        .sum();
  }

  @Override
  public Optional<String> repeatedKey(TableName staging, List<String> key) {
    for (String share : shares(staging, staging, key)) {
      Optional<String> repeated =
          connection.queryFirstRow(
              "SELECT %1$s FROM %2$s WHERE %3$s GROUP BY %1$s HAVING count(*) > 1"
                  .formatted(dialect.list(key), dialect.qualified(staging), share));
      if (repeated.isPresent()) {
        return repeated;
      }
    }
    return Optional.empty();
  }

  /** Deletes by the row ids that the queries return, or in plain SQL if a column hides those. */
  private long delete(TableName target, Supplier<List<String>> rowIds, LongSupplier plain) {
    DuckDbDeletes deletes = new DuckDbDeletes(catalog, target);
    if (deletes.hasRowIds()) {
      return deletes.byId(rowIds.get());
    }
    catalog.makeRoomToDelete(target, Long.MAX_VALUE);
    return plain.getAsLong();
  }

  /** Queries that together join the target {@code t}, within the filter, to the staged keys. */
  private List<String> joins(
      String result,
      TableName target,
      String type,
      TableName staging,
      List<String> key,
      @Nullable String filter) {

    return shares(target, staging, key).stream()
        .map(
            share ->
                "SELECT %s FROM (SELECT %s FROM %s WHERE %s) t %s JOIN (SELECT %s FROM %s WHERE %s) s ON %s"
                    .formatted(
                        result,
                        (result.equals(ROW_ID) ? "rowid, " : "") + dialect.list(key),
                        dialect.qualified(target),
                        filter == null ? share : share + " AND " + SqlText.enclosed(filter),
                        type,
                        dialect.list(key),
                        dialect.qualified(staging),
                        share,
                        dialect.matching("t", key, "s", key)))
        .toList();
  }

  /**
   * Conditions that divide the keys of two tables into shares that fit in memory. Equal keys are in
   * the same share. DuckDB's own joins on disk need more memory than the default limit.
   */
  private List<String> shares(TableName left, TableName right, List<String> key) {
    long rows = Math.min(tables.count(left), tables.count(right));
    long shares = rows / catalog.dialect().link().memory().keysAtOnce() + 1;
    if (shares == 1) {
      return List.of("true");
    }
    Table one = catalog.describe(left);
    Table other = catalog.describe(right);
    List<String> hashed =
        key.stream()
            .filter(
                name ->
                    hashesAlike(one.column(name).orElseThrow(), other.column(name).orElseThrow()))
            .toList();
    return hashed.isEmpty()
        ? List.of("true")
        : LongStream.range(0, shares)
            .mapToObj(share -> "hash(" + dialect.list(hashed) + ") % " + shares + " = " + share)
            .toList();
  }

  /** A hash ignores collations, and differs between types. */
  private static boolean hashesAlike(Column one, Column other) {
    return one.nativeType().equals(other.nativeType())
        && one.type().kind() != Kind.OTHER
        && !(one.definition() + " " + other.definition()).contains(" COLLATE ");
  }

  @Override
  protected String isStaged(TableName target, TableName staging, List<String> key) {
    return "EXISTS (SELECT 1 FROM "
        + dialect.qualified(staging)
        + " rowferry_keys WHERE "
        + dialect.matching(dialect.quote(target.name()), key, "rowferry_keys", key)
        + ")";
  }

  @Override
  public void checkFilter(TableName target, String filter) {
    catalog.describeResult(
        "SELECT 1 FROM " + dialect.qualified(target) + " WHERE " + SqlText.enclosed(filter));
  }
}
