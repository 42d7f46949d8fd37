package io.rowferry.connectors.oracle;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.schema.ColumnValue;
import io.rowferry.connectors.schema.DatabaseSchema;
import io.rowferry.connectors.schema.OtherObject;
import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.schema.SchemaIndex;
import io.rowferry.connectors.schema.SchemaSequence;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.schema.DdlTerms;
import io.rowferry.connectors.sql.schema.SchemaTableBuilder;
import io.rowferry.connectors.sql.schema.SqlSchemaReader;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;

/** Reads an Oracle schema for another engine. */
final class OracleSchemaReader extends SqlSchemaReader {
  private static final String NOTE =
      "Oracle takes an empty text for NULL, and two rows for duplicates if their keys are equal apart from NULLs in the same places. The target does neither.";

  private static final String PROGRAMS =
      "SELECT object_type, object_name FROM all_objects WHERE owner = ? AND object_type NOT LIKE '%PARTITION'"
          + " AND object_type NOT IN ('TABLE', 'INDEX', 'LOB', 'SEQUENCE', 'VIEW') ORDER BY 1, 2";

  private final OracleCatalog catalog;

  OracleSchemaReader(SqlConnection connection, OracleCatalog catalog) {
    super(connection, OracleRules.reader());
    this.catalog = catalog;
  }

  @Override
  public DatabaseSchema read(Set<String> moreSchemas, Predicate<TableName> selects) {
    String defaultSchema = catalog.searchPath().get(0);
    Set<String> schemas = new TreeSet<>(moreSchemas);
    schemas.add(defaultSchema);
    List<Catalog.Entry> entries = catalog.entries();
    List<SchemaTable> tables = new ArrayList<>();
    List<SchemaSequence> sequences = new ArrayList<>();
    List<OtherObject> others = new ArrayList<>();
    for (String schema : schemas) {
      Map<String, SchemaTableBuilder> own = new LinkedHashMap<>();
      others.addAll(programs(schema));
      Set<TableName> listed = others.stream().map(OtherObject::name).collect(toSet());
      for (Catalog.Entry entry :
          entries.stream().filter(found -> found.name().schema().equals(schema)).toList()) {
        if (!entry.view()) {
          own.put(entry.name().name(), table(catalog.describe(entry.name())));
        } else if (!listed.contains(entry.name())) {
          others.add(OtherObject.manual("temporary or external table", entry.name(), null, ""));
        }
      }
      annotate(schema, own);
      own.values().forEach(table -> tables.add(table.build("")));
      sequences.addAll(sequences(schema));
      if (!schema.equals(connection.text("SELECT USER FROM dual").orElse(""))) {
        others.add(OtherObject.hidden("objects", schema, "access as the schema's owner"));
      }
    }
    return new DatabaseSchema(defaultSchema, tables, sequences, others, List.of(NOTE));
  }

  @Override
  public List<SchemaTable> complete(List<Table> tables) {
    return tables.stream().map(table -> table(table).build("")).toList();
  }

  private SchemaTableBuilder table(Table described) {
    SchemaTableBuilder table =
        new SchemaTableBuilder(
            described.name(), described.columns(), column -> Collation.EXACT, expressions);
    for (NativeParts.Clause clause : described.nativeParts().clauses()) {
      if (clause.column() == null) {
        table.check(clause.name(), terms(clause.sql()).inside(1).text());
      } else if (clause.sql().startsWith("DEFAULT ")) {
        defaultValue(table.column(clause.column()), clause.sql());
      }
    }
    for (IdentityColumn identity : catalog.identities(described.name())) {
      SchemaTableBuilder.ColumnBuilder column = table.column(identity.column());
      column.value(
          new ColumnValue.Identity(
              new BigInteger(identity.option("START WITH")),
              Long.parseLong(identity.option("INCREMENT BY"))));
      if (!identity.generation().equals("BY DEFAULT")) {
        column.differs(
            identity.generation().equals("ALWAYS")
                ? ALWAYS_NUMBERED
                : "It is numbered if an INSERT omits it, and not necessarily if the INSERT gives NULL.");
      }
    }
    for (Column column : described.columns().stream().filter(Column::generated).toList()) {
      DdlTerms definition = terms(requireNonNull(column.definition()));
      table
          .column(column.name())
          .generated(definition.inside(definition.after("ALWAYS", "AS")).text());
    }
    table.primaryKey(described.primaryKey());
    described.indexes().forEach(index -> table.index(index(table, index)));
    described
        .foreignKeys()
        .forEach(key -> table.foreignKey(key, SchemaForeignKey.Timing.in(key.options())));
    for (String part : described.nativeParts().leftBehind()) {
      if (part.startsWith("index ")) {
        table.index(
            SchemaIndex.of(
                part.substring("index ".length()), SchemaIndex.Method.OTHER, false, List.of(), ""));
      } else if (!part.startsWith("trigger ")) {
        table.differs("The target does not get its " + part + ".");
      }
    }
    return table;
  }

  private static void defaultValue(SchemaTableBuilder.ColumnBuilder column, String clause) {
    Matcher sequence = OracleTables.NEXT_VALUE.matcher(clause);
    DdlTerms terms = terms(clause);
    boolean onNull = terms.is(1, "ON", "NULL");
    if (sequence.matches()) {
      column.value(new ColumnValue.NextValue(new TableName(sequence.group(1), sequence.group(2))));
    } else {
      column.defaultValue(terms.from(onNull ? 3 : 1).text());
    }
    if (onNull) {
      column.differs("An INSERT of NULL is refused, instead of taking the default.");
    }
  }

  private static SchemaIndex index(SchemaTableBuilder table, Index index) {
    String text = index.definition();
    if (text == null) {
      return SchemaIndex.of(
          index.name(),
          SchemaIndex.Method.ORDERED,
          true,
          index.columns().stream().map(column -> SchemaIndex.Key.of(column, false)).toList(),
          "UNIQUE (" + String.join(", ", index.columns()) + ")");
    }
    DdlTerms definition = terms(text);
    List<SchemaIndex.Key> keys = new ArrayList<>();
    for (DdlTerms item : definition.inside(definition.firstGroup()).items()) {
      boolean descending = item.is(item.size() - 1, "DESC");
      int size = item.size() - (descending ? 1 : 0);
      keys.add(
          size == 1 && table.find(item.name(0)).isPresent()
              ? SchemaIndex.Key.of(table.column(item.name(0)).name(), descending)
              : table.expressionKey(item.text(0, size), descending));
    }
    return SchemaIndex.of(index.name(), SchemaIndex.Method.ORDERED, index.unique(), keys, text);
  }

  /** Adds the comments, and names the constraints that the catalog's description leaves out. */
  private void annotate(String schema, Map<String, SchemaTableBuilder> tables) {
    for (List<String> found :
        connection.query(
            "SELECT table_name, 'table', table_name, comments FROM all_tab_comments WHERE owner = ? AND comments IS NOT NULL"
                + " UNION ALL SELECT table_name, 'column', column_name, comments FROM all_col_comments WHERE owner = ? AND comments IS NOT NULL"
                + " UNION ALL SELECT table_name, 'constraint', constraint_name, status FROM all_constraints WHERE owner = ? AND (status <> 'ENABLED' OR (constraint_type = 'C' AND validated <> 'VALIDATED')) ORDER BY 1, 2, 3",
            row -> List.of(row.getString(1), row.getString(2), row.getString(3), row.getString(4)),
            schema,
            schema,
            schema)) {
      SchemaTableBuilder table = tables.get(found.get(0));
      if (table != null) {
        switch (found.get(1)) {
          case "table" -> table.comment(found.get(3));
          case "column" ->
              table.find(found.get(2)).ifPresent(column -> column.comment(found.get(3)));
          default ->
              table.differs(
                  "The constraint "
                      + found.get(2)
                      + " is left out, because it is disabled or has not been validated.");
        }
      }
    }
  }

  private List<OtherObject> programs(String schema) {
    List<OtherObject> others =
        new ArrayList<>(
            connection.query(
                "SELECT view_name, text FROM all_views WHERE owner = ? ORDER BY 1",
                row ->
                    OtherObject.manual(
                        OtherObject.VIEW,
                        new TableName(schema, row.getString(1)),
                        null,
                        row.getString(2)),
                schema));
    Map<List<String>, StringBuilder> texts = new HashMap<>();
    connection.query(
        "SELECT type, name, text FROM all_source WHERE owner = ? ORDER BY type, name, line",
        row ->
            texts
                .computeIfAbsent(
                    List.of(row.getString(1), row.getString(2)), absent -> new StringBuilder())
                .append(requireNonNullElse(row.getString(3), "")),
        schema);
    others.addAll(
        connection.query(
            PROGRAMS,
            row ->
                OtherObject.manual(
                    row.getString(1).toLowerCase(Locale.ROOT),
                    new TableName(schema, row.getString(2)),
                    null,
                    texts
                        .getOrDefault(
                            List.of(row.getString(1), row.getString(2)), new StringBuilder())
                        .toString()),
            schema));
    return others;
  }

  /** The dictionary does not keep a sequence's start. */
  private List<SchemaSequence> sequences(String schema) {
    return connection.query(
        "SELECT sequence_name, increment_by, min_value, max_value, cycle_flag FROM all_sequences WHERE sequence_owner = ? AND sequence_name NOT LIKE 'ISEQ$$%' ORDER BY 1",
        row -> {
          long increment = row.getLong(2);
          BigInteger minimum = row.getBigDecimal(3).toBigInteger();
          BigInteger maximum = row.getBigDecimal(4).toBigInteger();
          return new SchemaSequence(
              new TableName(schema, row.getString(1)),
              increment > 0 ? minimum : maximum,
              increment,
              minimum,
              maximum,
              row.getString(5).equals("Y"));
        },
        schema);
  }

  private static DdlTerms terms(String sql) {
    return DdlTerms.of(sql, DdlTerms.Syntax.BRACKETS_AND_COMMENTS);
  }
}
