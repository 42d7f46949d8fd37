package io.rowferry.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.mysql.migration.NullTimestamps;
import io.rowferry.connectors.schema.ColumnValue;
import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.schema.SchemaIndex;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.schema.DdlTerms;
import io.rowferry.connectors.sql.schema.SchemaTableBuilder;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the output of SHOW CREATE TABLE into the schema model. */
final class MySqlTableParser {
  private static final Pattern GEOMETRY =
      Pattern.compile("(multi)?(point|linestring|polygon)|geom\\w+");
  private static final Pattern NEXT_VALUE =
      Pattern.compile("nextval\\(`((?:[^`]|``)++)`\\.`((?:[^`]|``)++)`\\)");

  private final SqlConnection connection;
  private final DdlTerms options;
  private final List<DdlTerms> items;
  private final SchemaTableBuilder table;

  MySqlTableParser(
      SqlConnection connection,
      ExpressionReader expressions,
      TableName name,
      List<Column> columns,
      String created) {
    this.connection = connection;
    DdlTerms statement = DdlTerms.of(created, DdlTerms.Syntax.BACKSLASH_ESCAPES);
    items = statement.inside(statement.firstGroup()).items();
    options = statement.from(statement.firstGroup() + 1);
    Set<String> json =
        items.stream().filter(MySqlTableParser::isJson).map(item -> item.name(0)).collect(toSet());
    table =
        new SchemaTableBuilder(
            name,
            columns.stream()
                .map(
                    column ->
                        json.contains(column.name())
                            ? new Column(
                                column.name(),
                                column.nativeType(),
                                ValueType.of(Kind.JSON),
                                column.nullable(),
                                column.generated(),
                                null,
                                null,
                                false)
                            : MySqlEnumLabels.restore(connection, name, column))
                .toList(),
            MySqlTableParser::collation,
            expressions);
  }

  SchemaTableBuilder parse() {
    for (DdlTerms item : items) {
      if (item.get(0).startsWith("`")) {
        column(item);
      } else if (item.is(0, "CONSTRAINT")) {
        constraint(item);
      } else if (item.has("KEY")) {
        index(item);
      } else {
        table.differs("This part of its definition is not kept: " + item.text() + ".");
      }
    }
    if (options.has("COMMENT", "=")) {
      table.comment(string(options.get(options.after("COMMENT", "="))));
    }
    if (options.has("PARTITION", "BY")) {
      table.differs(
          "It is one table, without the source's partitions. A statement cannot name a partition.");
    }
    if (options.has("SYSTEM", "VERSIONING")) {
      table.differs("It is not system-versioned, and the history of its rows is not copied.");
    }
    return table;
  }

  private void column(DdlTerms item) {
    SchemaTableBuilder.ColumnBuilder column = table.column(item.name(0));
    logicalType(column, item);
    int generation = item.after("ALWAYS", "AS");
    if (item.has("AUTO_INCREMENT")) {
      autoIncrement(column);
    } else if (item.isGroup(generation)) {
      column.generated(item.inside(generation).text());
    } else if (item.has("DEFAULT")) {
      defaultValue(column, item.unbroken(item.after("DEFAULT")));
    } else if (item.is(1, "enum") && !column.column().nullable()) {
      // Even in strict mode, such a column takes its first label.
      String first = column.column().type().labels().get(0);
      column.value(constant(connection.dialect().literal(first), Expression.Literal.of(first)));
    }
    if (item.has("ON", "UPDATE")) {
      column.onUpdate(item.unbroken(item.after("ON", "UPDATE")));
    }
    if (item.is(1, "timestamp")
        && !column.column().nullable()
        && !item.isGroup(generation)
        && NullTimestamps.becomeNow(connection)) {
      column.onNull("CURRENT_TIMESTAMP(" + (item.isGroup(2) ? item.inside(2).text() : "0") + ")");
    }
    if (item.has("COMMENT")) {
      column.comment(string(item.get(item.after("COMMENT"))));
    }
    if (item.has("CHECK") && !isJson(item)) {
      table.check(
          table.name().name() + "_" + column.name() + "_check",
          item.inside(item.after("CHECK")).text());
    }
    if (item.has("INVISIBLE")) {
      column.differs(
          "It is no longer invisible, so SELECT * and an INSERT without a column list include it.");
    }
    if (item.has("zerofill")) {
      column.differs("Its numbers are no longer shown with leading zeros.");
    }
  }

  private static void logicalType(SchemaTableBuilder.ColumnBuilder column, DdlTerms item) {
    ValueType type = column.column().type();
    if (type.kind() == Kind.TEXT) {
      // The server returns a CHAR without its padding.
      column.logicalType(type.without(Trait.PADDED));
    } else if (type.kind() == Kind.BITS && type.length() == 1) {
      column.logicalType(ValueType.of(Kind.BOOLEAN));
    } else if (GEOMETRY.matcher(item.get(1)).matches()) {
      column.differs("A geometry is stored as bytes: its SRID in four bytes, followed by its WKB.");
    } else if (item.is(1, "vector")) {
      column.differs("A vector is stored as the bytes of its 32-bit floating-point numbers.");
    }
  }

  /** The counter is no part of the model, unless it is too high for another engine's counters. */
  private void autoIncrement(SchemaTableBuilder.ColumnBuilder column) {
    String next = options.get(options.after("AUTO_INCREMENT", "="));
    if (column.column().type().kind() != Kind.INTEGER
        || (!next.isEmpty() && new BigInteger(next).bitLength() >= Long.SIZE)) {
      column.untranslatable(
          "AUTO_INCREMENT", "Rowferry converts AUTO_INCREMENT only for integers below 2^63.");
    } else {
      column.autoIncrement();
    }
  }

  private void defaultValue(SchemaTableBuilder.ColumnBuilder column, String sql) {
    ValueType type = column.column().type();
    Matcher sequence = NEXT_VALUE.matcher(sql);
    if (sequence.matches()) {
      column.value(
          new ColumnValue.NextValue(
              new TableName(
                  sequence.group(1).replace("``", "`"), sequence.group(2).replace("``", "`"))));
    } else if (type.has(Trait.ZERO_DATES) && sql.matches("'(0000-|\\d{4}-00|\\d{4}-\\d\\d-00).*")) {
      column.value(new ColumnValue.InvalidDate(string(sql)));
    } else if (sql.matches("b'[01]*'")) {
      column.value(
          constant(sql, new Expression.Literal(string(sql.substring(1)), ExpressionType.of(type))));
    } else if (sql.matches("0x\\p{XDigit}*|[xX]'\\p{XDigit}*'")) {
      column.value(constant(sql, bytes(sql.replaceAll("^0x|[xX']", ""), type)));
    } else if (sql.startsWith("'") && sql.endsWith("'")) {
      column.value(constant(sql, text(column, string(sql))));
    } else if (sql.matches("-?\\d+(\\.\\d+)?")) {
      column.value(constant(sql, Expression.Literal.of(sql)));
    } else if (!sql.equals("NULL")) {
      column.defaultValue(sql);
    }
  }

  /** The server prints a question mark for an emoji, and for a byte that is not a character. */
  private Expression.Literal text(SchemaTableBuilder.ColumnBuilder column, String shown) {
    ValueType type = column.column().type();
    if (shown
        .chars()
        .noneMatch(unit -> unit == '?' || (type.kind() == Kind.BINARY && unit > 127))) {
      return Expression.Literal.of(shown);
    }
    String value = "DEFAULT(t." + connection.dialect().quote(column.name()) + ")";
    Optional<String> stored =
        connection.text(
            "SELECT hex(%s) FROM (SELECT 1) one LEFT JOIN %s t ON true LIMIT 1"
                .formatted(
                    type.kind() == Kind.BINARY ? value : "CONVERT(" + value + " USING utf8mb4)",
                    connection.dialect().qualified(table.name())));
    if (stored.isEmpty()) {
      column.differs(
          "A question mark in its default may stand for a character that the source's catalog cannot show.");
    }
    return stored.map(hex -> bytes(hex, type)).orElseGet(() -> Expression.Literal.of(shown));
  }

  private static Expression.Literal bytes(String hex, ValueType type) {
    return type.kind() == Kind.BINARY
        ? new Expression.Literal(hex.toLowerCase(Locale.ROOT), ExpressionType.of(Kind.BINARY))
        : Expression.Literal.of(new String(HexFormat.of().parseHex(hex), UTF_8));
  }

  private void constraint(DdlTerms item) {
    if (item.is(2, "CHECK")) {
      if (item.has("NOT", "ENFORCED")) {
        table.differs(
            "The check " + item.name(1) + " is left out, because the source does not enforce it.");
      } else {
        table.check(item.name(1), item.inside(3).text());
      }
      return;
    }
    int parent = item.after("REFERENCES");
    boolean qualified = item.is(parent + 1, ".");
    int parentColumns = parent + (qualified ? 3 : 1);
    String actions = item.text(parentColumns + 1, item.size());
    table.foreignKey(
        new ForeignKey(
            item.name(1),
            table.name(),
            item.names(item.firstGroup()).stream().map(name -> table.column(name).name()).toList(),
            new TableName(
                qualified ? item.name(parent) : table.name().schema(),
                item.name(parentColumns - 1)),
            item.names(parentColumns),
            actions.isEmpty() ? "" : " " + actions,
            ""),
        SchemaForeignKey.Timing.IMMEDIATE);
  }

  private void index(DdlTerms item) {
    List<DdlTerms> parts = item.inside(item.firstGroup()).items();
    boolean primary = item.is(0, "PRIMARY");
    String name = primary ? table.name().name() + "_primary_prefix" : item.name(item.after("KEY"));
    if (item.is(0, "VECTOR")
        || parts.stream()
            .anyMatch(part -> part.has("OVERLAPS") || part.text().endsWith(" array))"))) {
      table.index(
          SchemaIndex.of(
              primary ? "PRIMARY" : name,
              SchemaIndex.Method.OTHER,
              primary || item.is(0, "UNIQUE"),
              List.of(),
              item.text()));
      return;
    }
    List<SchemaIndex.Key> keys = parts.stream().map(this::key).toList();
    SchemaIndex index =
        new SchemaIndex(
            name,
            item.is(0, "FULLTEXT")
                ? SchemaIndex.Method.FULL_TEXT
                : item.is(0, "SPATIAL") ? SchemaIndex.Method.SPATIAL : SchemaIndex.Method.ORDERED,
            primary || item.is(0, "UNIQUE"),
            keys,
            List.of(),
            null,
            false,
            item.has("COMMENT") ? string(item.get(item.after("COMMENT"))) : "",
            item.text());
    if (primary) {
      table.primaryKey(index.columns());
    }
    // A primary key over a prefix refuses more rows than one over the whole columns does.
    if (!primary || !index.isUniqueKey()) {
      table.index(index);
    }
  }

  private SchemaIndex.Key key(DdlTerms part) {
    boolean descending = part.has("DESC");
    return part.isGroup(0)
        ? table.expressionKey(part.inside(0).text(), descending)
        : new SchemaIndex.Key(
            table.column(part.name(0)).name(),
            part.isGroup(1) ? Integer.parseInt(part.inside(1).text()) : 0,
            null,
            descending);
  }

  /** In MariaDB, a JSON column is a LONGTEXT with this check. */
  private static boolean isJson(DdlTerms item) {
    return item.is(1, "longtext")
        && item.get(item.after("CHECK")).equals("(json_valid(" + item.get(0) + "))");
  }

  private static Collation collation(Column column) {
    String type = column.nativeType();
    int start = type.lastIndexOf(" COLLATE ");
    return MySqlCollations.of(
        start < 0 || column.type().kind() != Kind.TEXT
            ? null
            : type.substring(start + " COLLATE ".length()));
  }

  private static ColumnValue constant(String sql, Expression.Literal value) {
    return new ColumnValue.Default(Parsed.of(sql, value));
  }

  private static String string(String quoted) {
    return MySqlEnumLabels.unquote(quoted.substring(1, quoted.length() - 1));
  }
}
