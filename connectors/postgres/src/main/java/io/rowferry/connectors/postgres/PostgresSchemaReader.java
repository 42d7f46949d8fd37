package io.rowferry.connectors.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.migration.ObjectOutcome;
import io.rowferry.connectors.schema.DatabaseSchema;
import io.rowferry.connectors.schema.OtherObject;
import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.schema.SchemaIndex;
import io.rowferry.connectors.schema.SchemaSequence;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.schema.SchemaTableBuilder;
import io.rowferry.connectors.sql.schema.SqlSchemaReader;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Reads a PostgreSQL schema for another engine, with one query for each kind of object. */
final class PostgresSchemaReader extends SqlSchemaReader {
  private static final String TABLES =
      """
      SELECT c.oid::int8, n.nspname, c.relname, coalesce(obj_description(c.oid, 'pg_class'), ''), c.relkind = 'p',
        c.relkind = 'r' AND NOT c.relispartition AND (c.relhassubclass OR c.oid IN (SELECT inhrelid FROM pg_inherits)),
        c.relrowsecurity, c.relispartition OR c.oid IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e')
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.relkind IN ('r', 'p') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
      ORDER BY 2, 3""";

  private static final String INDEXES =
      """
      SELECT i.indrelid::int8, c.relname, i.indisprimary, i.indisunique OR i.indisexclusion, m.amname,
        i.indisexclusion OR NOT i.indisvalid, i.indnkeyatts, pg_get_expr(i.indpred, i.indrelid), pg_get_indexdef(i.indexrelid),
        ARRAY(SELECT coalesce((SELECT attname::text FROM pg_attribute WHERE attrelid = i.indrelid AND attnum = i.indkey[k]), '')
              FROM generate_series(0, i.indnatts - 1) k ORDER BY k),
        ARRAY(SELECT CASE WHEN i.indkey[k] = 0 THEN pg_get_indexdef(i.indexrelid, k + 1, false) ELSE '' END
              FROM generate_series(0, i.indnatts - 1) k ORDER BY k),
        ARRAY(SELECT (i.indoption[k] & 1)::text FROM generate_series(0, i.indnkeyatts - 1) k ORDER BY k),
        ARRAY(SELECT a.attname::text FROM pg_depend d JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
              WHERE i.indexprs IS NOT NULL AND d.classid = 'pg_class'::regclass AND d.objid = i.indexrelid ORDER BY a.attnum),
        NOT i.indimmediate, coalesce(obj_description(c.oid, 'pg_class'), '')
      FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am m ON m.oid = c.relam
      WHERE i.indrelid = ANY (?::text::oid[]) ORDER BY c.relname""";

  private static final String CHECKS =
      "SELECT conrelid::int8, conname, pg_get_expr(conbin, conrelid) FROM pg_constraint WHERE contype = 'c' AND conrelid = ANY (?::text::oid[]) ORDER BY conname";

  private static final String SEQUENCES =
      """
      SELECT n.nspname, c.relname, s.seqstart, s.seqincrement, s.seqmin, s.seqmax, s.seqcycle
      FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE n.nspname !~ '^pg_'
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype IN ('e', 'i'))
      ORDER BY 1, 2""";

  private final PostgresCatalog catalog;

  /** {@code partOfOther} marks a partition, and a table of an extension. */
  private record ListedTable(
      long oid,
      TableName name,
      String comment,
      boolean partitioned,
      boolean inherits,
      boolean secured,
      boolean partOfOther) {}

  PostgresSchemaReader(SqlConnection connection) {
    super(connection, new PostgresExpressions(connection).reader());
    catalog = new PostgresCatalog(connection);
  }

  @Override
  public DatabaseSchema read(Set<String> moreSchemas, Predicate<TableName> selects) {
    String defaultSchema = catalog.searchPath().stream().findFirst().orElse("public");
    return withCatalogSettings(
        () -> {
          PostgresColumnReader columns = new PostgresColumnReader(connection, expressions);
          List<SchemaTable> tables =
              tables(listed().stream().filter(table -> !table.partOfOther()).toList(), columns);
          List<OtherObject> others = new ArrayList<>(new PostgresOtherObjects(connection).list());
          List<SchemaSequence> sequences = new ArrayList<>();
          for (SchemaSequence sequence : sequences()) {
            columns
                .soleUserOf(sequence.name())
                .ifPresentOrElse(
                    table ->
                        others.add(
                            new OtherObject(
                                "sequence",
                                sequence.name(),
                                table,
                                ObjectOutcome.CONVERTED,
                                "The column of " + table + " that uses it now counts by itself.",
                                "")),
                    () -> sequences.add(sequence));
          }
          return new DatabaseSchema(defaultSchema, tables, sequences, others, List.of());
        });
  }

  @Override
  public List<SchemaTable> complete(List<Table> tables) {
    Set<TableName> wanted = tables.stream().map(Table::name).collect(toSet());
    return withCatalogSettings(
        () ->
            tables(
                listed().stream().filter(table -> wanted.contains(table.name())).toList(),
                new PostgresColumnReader(connection, expressions)));
  }

  /**
   * The planner overestimates these queries, and compiling one would take longer than running it.
   */
  private <T> T withCatalogSettings(Supplier<T> work) {
    String jit =
        connection
            .text("SELECT current_setting('jit'), set_config('jit', 'off', true)")
            .orElseThrow();
    T result = catalog.withQualifiedNames(work);
    connection.execute("SELECT set_config('jit', ?, true)", jit);
    return result;
  }

  private List<ListedTable> listed() {
    return connection.query(
        TABLES,
        row ->
            new ListedTable(
                row.getLong(1),
                new TableName(row.getString(2), row.getString(3)),
                row.getString(4),
                row.getBoolean(5),
                row.getBoolean(6),
                row.getBoolean(7),
                row.getBoolean(8)));
  }

  private List<SchemaTable> tables(List<ListedTable> listed, PostgresColumnReader columns) {
    Map<Long, TableName> names =
        listed.stream().collect(toMap(ListedTable::oid, ListedTable::name));
    String oids = names.keySet().stream().map(String::valueOf).collect(joining(",", "{", "}"));
    Map<Long, SchemaTableBuilder> tables = columns.read(names, oids);
    connection.query(INDEXES, row -> index(requireNonNull(tables.get(row.getLong(1))), row), oids);
    connection.query(
        CHECKS,
        row -> {
          requireNonNull(tables.get(row.getLong(1))).check(row.getString(2), row.getString(3));
          return true;
        },
        oids);
    Map<TableName, List<ForeignKey>> keys =
        catalog.foreignKeys(" AND k.conrelid = ANY (?::text::oid[])", oids).stream()
            .collect(groupingBy(ForeignKey::table));
    if (listed.stream().anyMatch(ListedTable::partitioned)) {
      new PostgresPartitionKeys(connection).addTo(tables, oids);
    }
    List<SchemaTable> built = new ArrayList<>();
    for (ListedTable entry : listed) {
      SchemaTableBuilder table = requireNonNull(tables.get(entry.oid()));
      keys.getOrDefault(entry.name(), List.of())
          .forEach(key -> table.foreignKey(key, SchemaForeignKey.Timing.in(key.options())));
      table.comment(entry.comment());
      if (entry.partitioned()) {
        table.differs(
            "It is one table with the rows of all its partitions. It also accepts a row that fits no partition.");
      }
      if (entry.inherits()) {
        table.differs(
            "Inheritance is not kept. Each table has only its own rows, and a query of the parent does not read its children.");
      }
      if (entry.secured()) {
        table.differs(
            "Row security is not kept, so every account that may read it sees all its rows.");
      }
      built.add(table.build(""));
    }
    return built;
  }

  private static boolean index(SchemaTableBuilder table, ResultSet row) throws SQLException {
    String name = row.getString(2);
    String definition = row.getString(9);
    int keyCount = row.getInt(7);
    List<String> columns = PostgresCatalog.texts(row, 10);
    List<String> computed = PostgresCatalog.texts(row, 11);
    List<String> descending = PostgresCatalog.texts(row, 12);
    if (row.getBoolean(14)) {
      table.differs("Its constraint " + name + " can no longer be deferred.");
    }
    if (row.getBoolean(3)) {
      table.primaryKey(columns.subList(0, keyCount));
    } else if (!row.getBoolean(6) && row.getString(5).matches("btree|hash|brin")) {
      List<SchemaIndex.Key> keys =
          IntStream.range(0, keyCount)
              .mapToObj(
                  index ->
                      columns.get(index).isEmpty()
                          ? table.expressionKey(
                              computed.get(index), descending.get(index).equals("1"))
                          : SchemaIndex.Key.of(
                              columns.get(index), descending.get(index).equals("1")))
              .toList();
      String condition = row.getString(8);
      table.index(
          new SchemaIndex(
              name,
              SchemaIndex.Method.ORDERED,
              row.getBoolean(4),
              keys,
              columns.subList(keyCount, columns.size()),
              condition == null ? null : table.condition(condition),
              definition.contains(") NULLS NOT DISTINCT"),
              row.getString(15),
              definition));
    } else {
      List<SchemaIndex.Key> texts =
          PostgresCatalog.texts(row, 13).stream()
              .distinct()
              .filter(column -> table.column(column).column().type().kind() == Kind.TEXT)
              .map(column -> SchemaIndex.Key.of(column, false))
              .toList();
      boolean fullText =
          keyCount == 1
              && computed.get(0).contains("to_tsvector(")
              && row.getString(8) == null
              && !texts.isEmpty();
      table.index(
          SchemaIndex.of(
              name,
              fullText ? SchemaIndex.Method.FULL_TEXT : SchemaIndex.Method.OTHER,
              row.getBoolean(4),
              fullText ? texts : List.of(),
              definition));
    }
    return true;
  }

  private List<SchemaSequence> sequences() {
    return connection.query(
        SEQUENCES,
        row ->
            new SchemaSequence(
                new TableName(row.getString(1), row.getString(2)),
                BigInteger.valueOf(row.getLong(3)),
                row.getLong(4),
                BigInteger.valueOf(row.getLong(5)),
                BigInteger.valueOf(row.getLong(6)),
                row.getBoolean(7)));
  }
}
