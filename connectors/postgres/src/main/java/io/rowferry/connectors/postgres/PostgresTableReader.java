package io.rowferry.connectors.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Describes any number of tables with one query for each kind of part. It must run under {@link
 * PostgresCatalog#withQualifiedNames}.
 */
final class PostgresTableReader {

  /**
   * Runs a query about the table {@code described.id} for each table. OFFSET 0 keeps the planner
   * from merging the two, so the query's lookups use their indexes and its rows keep their order.
   */
  private static final String FOR_EACH =
      "SELECT part.*, described.number AS table_number FROM unnest(?::text[]::regclass[]::oid[]) WITH ORDINALITY described(id, number), LATERAL (%s OFFSET 0) part";

  private static final String RELATION =
      """
      SELECT c.relkind NOT IN ('r', 'p'), c.relpersistence = 'u',
             array_remove(ARRAY[CASE WHEN c.relkind = 'p' THEN 'partitioning' END,
                                CASE WHEN c.relrowsecurity THEN 'row security' END,
                                CASE WHEN NOT c.relispartition AND EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid) THEN 'inheritance' END,
                                CASE WHEN c.relacl IS NOT NULL THEN 'grants' END,
                                CASE WHEN EXISTS (SELECT FROM pg_description WHERE objoid = c.oid AND classoid = 'pg_class'::regclass) THEN 'comments' END], NULL)
             || ARRAY(SELECT 'trigger ' || tgname FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal)
      FROM pg_class c WHERE c.oid = described.id
      """;
  private static final String COLUMNS =
      PostgresTypeCatalog.COLLATIONS
          + """
      SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.atttypid::int8, a.attnotnull, a.attgenerated, a.attidentity,
             pg_get_expr(d.adbin, d.adrelid), CASE WHEN a.attcollation <> t.typcollation THEN (SELECT label FROM collations WHERE id = a.attcollation) END,
             (SELECT format('(INCREMENT %s MINVALUE %s MAXVALUE %s START %s%s)', seqincrement, seqmin, seqmax, seqstart, CASE WHEN seqcycle THEN ' CYCLE' END)
              FROM pg_sequence WHERE (a.atthasdef OR a.attidentity <> '') AND seqrelid = pg_get_serial_sequence(a.attrelid::regclass::text, a.attname)::regclass),
        a.atthasdef AND EXISTS (
          SELECT FROM pg_sequence s
          WHERE s.seqrelid = pg_get_serial_sequence(a.attrelid::regclass::text, a.attname)::regclass
            AND s.seqincrement = 1 AND s.seqmin = 1 AND s.seqmax IN (32767, 2147483647, 9223372036854775807) AND NOT s.seqcycle
            AND pg_get_expr(d.adbin, d.adrelid) = format('nextval(%L::regclass)', s.seqrelid::regclass)
            AND NOT EXISTS (SELECT FROM pg_depend p JOIN pg_attrdef o ON p.classid = 'pg_attrdef'::regclass AND o.oid = p.objid
                            WHERE p.refclassid = 'pg_class'::regclass AND p.refobjid = s.seqrelid AND o.oid <> d.oid
                              AND NOT (SELECT relispartition FROM pg_class WHERE oid = o.adrelid)))
      FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
      LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
      WHERE a.attrelid = described.id AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum
      """;
  private static final String INDEXES =
      """
      SELECT c.relname, i.indisprimary, i.indisunique,
             ARRAY(SELECT a.attname::text FROM unnest(i.indkey::int2[]) WITH ORDINALITY k(number, place)
                   JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.number
                   WHERE k.place <= i.indnkeyatts AND i.indexprs IS NULL AND i.indpred IS NULL AND m.amname = 'btree' ORDER BY k.place),
             coalesce(pg_get_constraintdef(o.oid), substr(pg_get_indexdef(i.indexrelid), strpos(pg_get_indexdef(i.indexrelid), ' USING ' || m.amname || ' (') + 1))
      FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am m ON m.oid = c.relam
      LEFT JOIN pg_constraint o ON o.conrelid = i.indrelid AND o.conindid = i.indexrelid AND o.contype IN ('u', 'x')
      WHERE i.indrelid = described.id AND i.indisvalid ORDER BY c.oid
      """;
  private static final String CHECKS =
      "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = described.id AND contype = 'c' ORDER BY oid";
  private static final Map<String, String> SERIALS =
      Map.of("smallint", "smallserial", "integer", "serial", "bigint", "bigserial");

  private final SqlConnection connection;
  private final List<TableName> names;
  private final Map<String, PostgresTypeCatalog.Resolved> builtInTypes = new HashMap<>();

  private record Relation(Table.Storage storage, List<String> notCopied) {}

  private record TableIndex(Index index, boolean primary) {}

  private record Attribute(
      String name,
      String type,
      long typeOid,
      boolean notNull,
      String generated,
      String identity,
      @Nullable String expression,
      @Nullable String collation,
      @Nullable String sequence,
      boolean plainSequence) {
    /**
     * A serial column gets a new sequence, so its own must be unshared and have no special options.
     */
    boolean isSerial() {
      return plainSequence && SERIALS.containsKey(type);
    }
  }

  PostgresTableReader(SqlConnection connection, List<TableName> names) {
    this.connection = connection;
    this.names = names;
  }

  /** Returns the tables in the order of their names. */
  List<Table> read() {
    List<List<Relation>> relations = forEach(RELATION, PostgresTableReader::relation);
    List<List<Attribute>> attributes = forEach(COLUMNS, PostgresTableReader::attribute);
    List<List<NativeParts.UserType>> extensions =
        forEach(PostgresExtensions.NEEDED, row -> PostgresExtensions.of(row, connection.dialect()));
    List<List<NativeParts.Clause>> checks =
        forEach(CHECKS, row -> new NativeParts.Clause(row.getString(1), null, row.getString(2)));
    List<List<TableIndex>> indexes = forEach(INDEXES, PostgresTableReader::index);
    List<List<ForeignKey>> foreignKeys =
        forEach(
            PostgresCatalog.FOREIGN_KEYS + " AND k.conrelid = described.id ORDER BY k.oid",
            PostgresCatalog::foreignKey);
    List<Table> tables = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      Relation relation = relations.get(i).get(0);
      List<NativeParts.UserType> types = new ArrayList<>(extensions.get(i));
      List<Column> columns = columns(attributes.get(i), types);
      List<NativeParts.Clause> clauses = new ArrayList<>(defaults(attributes.get(i)));
      types.addAll(sequences(names.get(i), clauses));
      clauses.addAll(checks.get(i));
      tables.add(
          new Table(
              names.get(i),
              relation.storage(),
              columns,
              indexes.get(i).stream()
                  .filter(TableIndex::primary)
                  .flatMap(key -> key.index().columns().stream())
                  .toList(),
              indexes.get(i).stream().filter(one -> !one.primary()).map(TableIndex::index).toList(),
              foreignKeys.get(i),
              new NativeParts(null, clauses, types, relation.notCopied())));
    }
    return tables;
  }

  /** Returns the query's rows for each table. */
  private <T> List<List<T>> forEach(String query, SqlConnection.RowMapper<T> mapper) {
    List<List<T>> rows =
        IntStream.range(0, names.size()).<List<T>>mapToObj(table -> new ArrayList<>()).toList();
    connection
        .query(
            FOR_EACH.formatted(query),
            row -> Map.entry(row.getInt("table_number") - 1, mapper.map(row)),
            (Object) names.stream().map(connection.dialect()::qualified).toArray(String[]::new))
        .forEach(row -> rows.get(row.getKey()).add(row.getValue()));
    return rows;
  }

  private static Relation relation(ResultSet row) throws SQLException {
    return new Relation(
        row.getBoolean(1)
            ? Table.Storage.VIEW
            : row.getBoolean(2) ? Table.Storage.UNLOGGED : Table.Storage.ORDINARY,
        PostgresCatalog.texts(row, 3));
  }

  private static Attribute attribute(ResultSet row) throws SQLException {
    return new Attribute(
        row.getString(1),
        row.getString(2),
        row.getLong(3),
        row.getBoolean(4),
        row.getString(5),
        row.getString(6),
        row.getString(7),
        row.getString(8),
        row.getString(9),
        row.getBoolean(10));
  }

  private static TableIndex index(ResultSet row) throws SQLException {
    return new TableIndex(
        new Index(
            row.getString(1), PostgresCatalog.texts(row, 4), row.getBoolean(3), row.getString(5)),
        row.getBoolean(2));
  }

  /** Also adds the user-defined types that the columns need to {@code types}. */
  private List<Column> columns(List<Attribute> attributes, List<NativeParts.UserType> types) {
    List<Column> columns = new ArrayList<>();
    for (Attribute attribute : attributes) {
      PostgresTypeCatalog.Resolved resolved = resolve(attribute);
      columns.add(
          new Column(
              attribute.name(),
              attribute.type(),
              resolved.type(),
              !attribute.notNull(),
              !attribute.generated().isEmpty(),
              resolved.wireType(),
              define(attribute),
              false));
      types.addAll(resolved.needs());
    }
    return columns;
  }

  /** What a user-defined type needs names the column, so only the other types are remembered. */
  private PostgresTypeCatalog.Resolved resolve(Attribute attribute) {
    PostgresTypeCatalog.Resolved resolved = builtInTypes.get(attribute.type());
    if (resolved == null) {
      resolved =
          new PostgresTypeCatalog(connection)
              .resolve(attribute.typeOid(), attribute.type(), attribute.name());
      if (resolved.needs().isEmpty()) {
        builtInTypes.put(attribute.type(), resolved);
      }
    }
    return resolved;
  }

  private static List<NativeParts.Clause> defaults(List<Attribute> attributes) {
    return attributes.stream()
        .filter(column -> column.generated().isEmpty())
        .filter(column -> column.expression() != null || column.sequence() != null)
        .map(
            column ->
                new NativeParts.Clause(
                    column.name(),
                    column.name(),
                    column.isSerial() || column.expression() == null
                        ? ""
                        : "SET DEFAULT " + column.expression()))
        .toList();
  }

  /** Returns the sequences that the defaults use. */
  private List<NativeParts.UserType> sequences(TableName name, List<NativeParts.Clause> defaults) {
    Set<String> numbered =
        defaults.stream()
            .filter(clause -> clause.sql().contains("nextval("))
            .map(NativeParts.Clause::name)
            .collect(Collectors.toSet());
    return numbered.isEmpty()
        ? List.of()
        : new PostgresSequences(connection)
            .neededBy(name).stream()
                .filter(sequence -> numbered.contains(sequence.column()))
                .toList();
  }

  /**
   * Returns the column's definition without its default. Defaults become separate clauses, because
   * they may call functions that the sink lacks.
   */
  private static String define(Attribute attribute) {
    StringBuilder definition =
        new StringBuilder(
            attribute.isSerial()
                ? requireNonNull(SERIALS.get(attribute.type()))
                : attribute.type());
    if (attribute.collation() != null) {
      definition.append(" COLLATE ").append(attribute.collation());
    }
    if (!attribute.identity().isEmpty()) {
      definition
          .append(attribute.identity().equals("a") ? " GENERATED ALWAYS" : " GENERATED BY DEFAULT")
          .append(" AS IDENTITY ")
          .append(requireNonNullElse(attribute.sequence(), ""));
    }
    if (!attribute.generated().isEmpty()) {
      definition.append(" GENERATED ALWAYS AS (").append(attribute.expression()).append(") STORED");
    }
    return definition.append(attribute.notNull() ? " NOT NULL" : "").toString();
  }
}
