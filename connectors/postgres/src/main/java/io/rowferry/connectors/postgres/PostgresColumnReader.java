package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.schema.ColumnValue;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.schema.SchemaTableBuilder;
import io.rowferry.connectors.sql.schema.SqlSchemaReader;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the columns of many tables into the schema model. A domain's default, NOT NULL and checks
 * become those of its columns. The search path must be empty.
 */
final class PostgresColumnReader {
  private static final String COLUMNS =
      """
      SELECT a.attrelid::int8, a.attname, format_type(a.atttypid, a.atttypmod), a.atttypid::int8, a.attnotnull, a.attgenerated <> '',
        a.attidentity, pg_get_expr(d.adbin, d.adrelid), coalesce(col_description(a.attrelid, a.attnum), ''),
        coalesce(NOT o.collisdeterministic, false), sn.nspname, sc.relname, s.seqstart, s.seqincrement,
        (SELECT count(*) FROM pg_depend p JOIN pg_attrdef u ON u.oid = p.objid JOIN pg_class t ON t.oid = u.adrelid
         WHERE p.refclassid = 'pg_class'::regclass AND p.refobjid = s.seqrelid AND p.classid = 'pg_attrdef'::regclass AND NOT t.relispartition)
      FROM pg_attribute a
      LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
      LEFT JOIN pg_collation o ON o.oid = a.attcollation
      LEFT JOIN pg_sequence s ON s.seqrelid = CASE
        WHEN a.attidentity <> '' THEN (SELECT min(objid) FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = a.attrelid
          AND refobjsubid = a.attnum AND classid = 'pg_class'::regclass AND deptype = 'i')
        WHEN pg_get_expr(d.adbin, d.adrelid) ~ '^nextval[(]''([^'']|'''')*''::regclass[)]$' THEN (SELECT min(refobjid) FROM pg_depend
          WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid AND refobjid <> a.attrelid) END
      LEFT JOIN pg_class sc ON sc.oid = s.seqrelid
      LEFT JOIN pg_namespace sn ON sn.oid = sc.relnamespace
      WHERE a.attrelid = ANY (?::text::oid[]) AND a.attnum > 0 AND NOT a.attisdropped
      ORDER BY a.attrelid, a.attnum""";

  private static final String DOMAINS =
      """
      SELECT t.oid::int8, t.typbasetype::int8, t.typnotnull, pg_get_expr(t.typdefaultbin, 0),
        ARRAY(SELECT pg_get_expr(conbin, 0) FROM pg_constraint WHERE contypid = t.oid AND contype = 'c' ORDER BY conname)
      FROM pg_type t WHERE t.typtype = 'd'""";

  private static final Pattern VALUE = Pattern.compile("'[^']*+'|\"[^\"]*+\"|\\bVALUE\\b");

  private final SqlConnection connection;
  private final ExpressionReader expressions;
  private final Map<String, PostgresTypeCatalog.Resolved> types = new HashMap<>();
  private final Map<Long, Domain> domains = new HashMap<>();
  private final Map<TableName, TableName> soleUsers = new HashMap<>();

  private record Domain(
      long base, boolean notNull, @Nullable String defaultValue, List<String> checks) {}

  private record Counter(TableName sequence, ColumnValue.Identity identity, boolean shared) {}

  private record Field(
      long table,
      String name,
      String type,
      long typeOid,
      boolean notNull,
      boolean generated,
      String identity,
      @Nullable String expression,
      String comment,
      boolean inexact,
      @Nullable Counter counter) {}

  PostgresColumnReader(SqlConnection connection, ExpressionReader expressions) {
    this.connection = connection;
    this.expressions = expressions;
  }

  /** {@code oids} is an array literal of the map's keys. */
  Map<Long, SchemaTableBuilder> read(Map<Long, TableName> names, String oids) {
    connection
        .query(
            DOMAINS,
            row ->
                Map.entry(
                    row.getLong(1),
                    new Domain(
                        row.getLong(2),
                        row.getBoolean(3),
                        row.getString(4),
                        PostgresCatalog.texts(row, 5))))
        .forEach(domain -> domains.put(domain.getKey(), domain.getValue()));
    Map<Long, List<Field>> fields =
        connection.query(COLUMNS, PostgresColumnReader::field, oids).stream()
            .collect(groupingBy(Field::table));
    Map<Long, SchemaTableBuilder> tables = new HashMap<>();
    names.forEach((oid, name) -> tables.put(oid, table(name, fields.getOrDefault(oid, List.of()))));
    return tables;
  }

  /** The table of the one column that uses the sequence, and whose identity it has become. */
  Optional<TableName> soleUserOf(TableName sequence) {
    return Optional.ofNullable(soleUsers.get(sequence));
  }

  private static Field field(ResultSet row) throws SQLException {
    Counter counter =
        row.getString(12) == null
            ? null
            : new Counter(
                new TableName(row.getString(11), row.getString(12)),
                new ColumnValue.Identity(BigInteger.valueOf(row.getLong(13)), row.getLong(14)),
                row.getLong(15) > 1);
    return new Field(
        row.getLong(1),
        row.getString(2),
        row.getString(3),
        row.getLong(4),
        row.getBoolean(5),
        row.getBoolean(6),
        row.getString(7),
        row.getString(8),
        row.getString(9),
        row.getBoolean(10),
        counter);
  }

  private SchemaTableBuilder table(TableName name, List<Field> fields) {
    Set<String> ignoringCase =
        fields.stream()
            .filter(field -> field.inexact() || isCitext(field))
            .map(Field::name)
            .collect(toSet());
    SchemaTableBuilder table =
        new SchemaTableBuilder(
            name,
            fields.stream()
                .map(
                    field ->
                        new Column(
                            field.name(),
                            field.type(),
                            resolve(field).type(),
                            !field.notNull()
                                && domainsOf(field).stream().noneMatch(Domain::notNull),
                            field.generated(),
                            null,
                            null,
                            false))
                .toList(),
            column ->
                column.type().kind() != Kind.TEXT
                    ? Collation.EXACT
                    : ignoringCase.contains(column.name())
                        ? Collation.IGNORE_CASE
                        : PostgresRules.DATABASE,
            expressions);
    for (Field field : fields) {
      SchemaTableBuilder.ColumnBuilder column = table.column(field.name());
      column.comment(field.comment());
      value(name, column, field);
      if (field.inexact()) {
        column.differs(
            "Its nondeterministic collation is taken to ignore letter case, and nothing else.");
      }
      String quoted = Matcher.quoteReplacement(connection.dialect().quote(field.name()));
      domainsOf(field).stream()
          .flatMap(domain -> domain.checks().stream())
          .forEach(
              check ->
                  table.check(
                      name.name() + "_" + field.name() + "_domain",
                      VALUE
                          .matcher(check)
                          .replaceAll(token -> token.group().equals("VALUE") ? quoted : "$0")));
    }
    return table;
  }

  private void value(TableName table, SchemaTableBuilder.ColumnBuilder column, Field field) {
    Counter counter = field.counter();
    if (counter == null) {
      Stream.concat(
              Stream.ofNullable(field.expression()),
              domainsOf(field).stream().flatMap(domain -> Stream.ofNullable(domain.defaultValue())))
          .findFirst()
          .ifPresent(field.generated() ? column::generated : column::defaultValue);
    } else if (counter.shared()
        || column.column().nullable()
        || column.column().type().kind() != Kind.INTEGER) {
      column.value(new ColumnValue.NextValue(counter.sequence()));
    } else {
      column.value(counter.identity());
      soleUsers.put(counter.sequence(), table);
      if (field.identity().equals("a")) {
        column.differs(SqlSchemaReader.ALWAYS_NUMBERED);
      }
    }
  }

  private PostgresTypeCatalog.Resolved resolve(Field field) {
    return types.computeIfAbsent(
        field.type(),
        absent ->
            new PostgresTypeCatalog(connection)
                .resolve(field.typeOid(), field.type(), field.name()));
  }

  private boolean isCitext(Field field) {
    return resolve(field).needs().stream()
        .anyMatch(type -> PostgresTypeCatalog.isCitext(type.qualifiedName()));
  }

  /** The column's domain, followed by the domains that it is based on. */
  private List<Domain> domainsOf(Field field) {
    return Stream.iterate(
            domains.get(field.typeOid()), Objects::nonNull, domain -> domains.get(domain.base()))
        .toList();
  }
}
