package io.rowferry.connectors.sql.schema;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.schema.ColumnValue;
import io.rowferry.connectors.schema.SchemaCheck;
import io.rowferry.connectors.schema.SchemaColumn;
import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.schema.SchemaIndex;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects a table's parts from a catalog, and parses their expressions. */
public final class SchemaTableBuilder {
  private final Relation relation;
  private final ExpressionReader expressions;
  private final Map<String, ColumnBuilder> columns = new LinkedHashMap<>();
  private final List<SchemaIndex> indexes = new ArrayList<>();
  private final List<SchemaForeignKey> foreignKeys = new ArrayList<>();
  private final List<SchemaCheck> checks = new ArrayList<>();
  private final List<String> differences = new ArrayList<>();
  private List<String> primaryKey = List.of();
  private String comment = "";

  public SchemaTableBuilder(
      TableName name,
      List<Column> all,
      Function<Column, Collation> collations,
      ExpressionReader expressions) {
    this.expressions = expressions;
    all.forEach(
        column -> columns.put(column.name(), new ColumnBuilder(column, collations.apply(column))));
    relation =
        new Relation(
            name, columns.values().stream().map(column -> column.build().typed()).toList());
  }

  public TableName name() {
    return relation.name();
  }

  public Collection<ColumnBuilder> columns() {
    return columns.values();
  }

  /** Prefers the exact name, since DDL may write a column's name in another letter case. */
  public Optional<ColumnBuilder> find(String name) {
    return Optional.ofNullable(columns.get(name))
        .or(
            () ->
                columns().stream()
                    .filter(column -> column.name().equalsIgnoreCase(name))
                    .findFirst());
  }

  public ColumnBuilder column(String name) {
    return find(name)
        .orElseThrow(
            () ->
                StoreException.retryable(
                    "The definition of " + name() + " changed while it was read."));
  }

  public Parsed<Expression> condition(String sql) {
    return expressions.readCondition(sql, relation);
  }

  public SchemaIndex.Key expressionKey(String sql, boolean descending) {
    return new SchemaIndex.Key(null, 0, expressions.readIndexKey(sql, relation), descending);
  }

  public void primaryKey(List<String> key) {
    primaryKey = key;
  }

  public void index(SchemaIndex index) {
    indexes.add(index);
  }

  public void foreignKey(ForeignKey key, SchemaForeignKey.Timing timing) {
    foreignKey(new SchemaForeignKey(key, timing));
  }

  public void foreignKey(SchemaForeignKey key) {
    foreignKeys.add(key);
  }

  public void check(String name, String sql) {
    checks.add(new SchemaCheck(name, condition(sql)));
  }

  public void comment(String text) {
    comment = text;
  }

  public void differs(String sentence) {
    differences.add(sentence);
  }

  public SchemaTable build(String sourceText) {
    return new SchemaTable(
        name(),
        columns().stream().map(ColumnBuilder::build).toList(),
        primaryKey,
        List.copyOf(indexes),
        List.copyOf(foreignKeys),
        List.copyOf(checks),
        comment,
        List.copyOf(differences),
        sourceText);
  }

  /** Collects the parts of one column. */
  public final class ColumnBuilder {
    private final Column column;
    private final Collation collation;
    private final List<String> columnDifferences = new ArrayList<>();
    private ValueType logicalType;
    private @Nullable ColumnValue value;
    private @Nullable Parsed<Expression> onUpdate;
    private @Nullable Parsed<Expression> onNull;
    private boolean numbersNull;
    private boolean likeIgnoresCase;
    private String columnComment = "";

    private ColumnBuilder(Column column, Collation collation) {
      this.column = column;
      this.collation = collation;
      this.logicalType = column.keepingOffset().type().without(Trait.OFFSET);
      if (column.type().has(Trait.OFFSET)) {
        columnDifferences.add("It is stored as text, which keeps each value's own UTC offset.");
      }
    }

    public String name() {
      return column.name();
    }

    public Column column() {
      return column;
    }

    public void logicalType(ValueType type) {
      logicalType = type;
    }

    public void value(ColumnValue given) {
      value = given;
    }

    public void defaultValue(String sql) {
      Parsed<Expression> parsed = parse(sql);
      boolean none = parsed.tree() instanceof Expression.Literal literal && literal.value() == null;
      value = none ? null : new ColumnValue.Default(parsed);
    }

    public void generated(String sql) {
      value = new ColumnValue.Generated(parse(sql));
    }

    /** Records a value that only the source's engine can supply. */
    public void untranslatable(String text, String reason) {
      value = new ColumnValue.Default(new Parsed<>(text, "NULL", null, reason, List.of()));
    }

    public void onUpdate(String sql) {
      onUpdate = parse(sql);
    }

    /** Makes it an identity that also numbers a row whose INSERT gives it NULL. */
    public void autoIncrement() {
      value = ColumnValue.Identity.FROM_ONE;
      numbersNull = true;
    }

    public void likeIgnoresCase() {
      likeIgnoresCase = true;
    }

    public void onNull(String sql) {
      onNull = parse(sql);
    }

    public void comment(String text) {
      columnComment = text;
    }

    public void differs(String sentence) {
      columnDifferences.add(sentence);
    }

    public SchemaColumn build() {
      return new SchemaColumn(
          column,
          logicalType,
          collation,
          value,
          onUpdate,
          onNull,
          numbersNull,
          likeIgnoresCase,
          columnComment,
          List.copyOf(columnDifferences));
    }

    private Parsed<Expression> parse(String sql) {
      return expressions.readValue(sql, relation, new ExpressionType(column.type(), collation));
    }
  }
}
