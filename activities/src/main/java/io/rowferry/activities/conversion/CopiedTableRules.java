package io.rowferry.activities.conversion;

import static java.util.stream.Collectors.toMap;

import io.rowferry.activities.match.ColumnPlan;
import io.rowferry.activities.match.ResolvedSource;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.ExpressionWriter;
import io.rowferry.connectors.expression.TargetNames;
import io.rowferry.connectors.expression.TranslatedSql;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.schema.ColumnValue;
import io.rowferry.connectors.schema.SchemaCheck;
import io.rowferry.connectors.schema.SchemaColumn;
import io.rowferry.connectors.schema.SchemaReader;
import io.rowferry.connectors.schema.SchemaTable;
import io.rowferry.connectors.schema.SchemaWriter;
import io.rowferry.connectors.schema.TargetColumn;
import io.rowferry.connectors.schema.TargetType;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ObjectNames;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds the source's numbering, defaults and checks to the tables that a plain copy creates on
 * another engine. The columns keep the copy's own names and types.
 */
public final class CopiedTableRules {
  private final SchemaWriter writer;
  private final ExpressionWriter expressions;
  private final DdlGenerator generator;
  private final Supplier<List<SchemaTable>> reading;
  private @Nullable Map<TableName, SchemaTable> tables;

  private CopiedTableRules(SinkSession sink, Supplier<List<SchemaTable>> reading) {
    this.writer = sink.get(SchemaWriter.class);
    this.expressions = sink.get(ExpressionWriter.class);
    this.generator = sink.ddlGenerator();
    this.reading = reading;
  }

  /**
   * Empty if one of the stores cannot take part. The source is read when the first table needs it.
   */
  public static Optional<CopiedTableRules> of(
      SourceSession source, SinkSession sink, List<ResolvedSource> sides) {
    if (!source.has(SchemaReader.class) || !sink.has(SchemaWriter.class)) {
      return Optional.empty();
    }
    return Optional.of(
        new CopiedTableRules(
            sink,
            () ->
                source
                    .get(SchemaReader.class)
                    .complete(
                        sides.stream()
                            .filter(CopiedTableRules::appliesTo)
                            .map(ResolvedSource::base)
                            .distinct()
                            .toList())));
  }

  /** A selected column may be an expression under the name of another, so it inherits nothing. */
  public static boolean appliesTo(ResolvedSource side) {
    return side.job().selection().projection() == null
        && side.base().storage() != Table.Storage.VIEW
        && (!side.base().nativeParts().clauses().isEmpty() || !uniqueTexts(side.base()).isEmpty());
  }

  /** The text columns that are part of the primary key or of a unique index. */
  private static List<String> uniqueTexts(Table table) {
    return table.columns().stream()
        .filter(column -> column.type().kind() == Kind.TEXT && column.type().labels().isEmpty())
        .map(Column::name)
        .filter(
            name ->
                table.primaryKey().contains(name)
                    || table.indexes().stream()
                        .anyMatch(index -> index.unique() && index.columns().contains(name)))
        .toList();
  }

  /**
   * Generates the wanted table. The notes name each default and check that it does not get.
   *
   * @param wanted has one column for each of the side's, in the same order
   */
  public DdlGenerator.TableDdl create(ResolvedSource side, Table wanted) {
    if (tables == null) {
      tables = reading.get().stream().collect(toMap(SchemaTable::name, table -> table));
    }
    SchemaTable source = tables.get(side.base().name());
    if (source == null) {
      throw StoreException.retryable(
          "The table " + side.base().name() + " was dropped while it was read.");
    }
    return new OneTable(source, side, wanted).create();
  }

  /** The work on one table. */
  private final class OneTable implements TargetNames {
    private final SchemaTable source;
    private final Table wanted;
    private final List<Column> typed;

    /** The columns that keep their values, by their source names. */
    private final Map<String, TargetColumn> kept = new LinkedHashMap<>();

    private final List<SchemaObject> deferred = new ArrayList<>();
    private final List<String> leftOut = new ArrayList<>();

    OneTable(SchemaTable source, ResolvedSource side, Table wanted) {
      this.source = source;
      this.wanted = wanted;
      typed = generator.create(wanted).columns();
      for (int index = 0; index < typed.size(); index++) {
        ColumnPlan plan = side.columns().get(index);
        Column column = typed.get(index);
        if (plan.changes().isEmpty()) {
          kept.put(
              plan.source().name(),
              new TargetColumn(
                  column.name(),
                  TargetType.of(column.nativeType(), column.type(), Collation.EXACT),
                  column.nullable(),
                  "",
                  ""));
        }
      }
    }

    DdlGenerator.TableDdl create() {
      Map<String, TargetColumn> defined = new LinkedHashMap<>();
      writer.numberable(identities()).forEach(column -> defined.put(column.name(), column));
      source.columns().forEach(column -> value(column, defined));
      checks();
      collations();
      List<Column> columns =
          typed.stream()
              .map(
                  column ->
                      defined.containsKey(column.name())
                          ? define(column, defined.get(column.name()))
                          : column)
              .toList();
      DdlGenerator.TableDdl ddl =
          generator.create(
              new Table(
                  wanted.name(),
                  wanted.storage(),
                  columns,
                  wanted.primaryKey(),
                  wanted.indexes(),
                  wanted.foreignKeys(),
                  wanted.nativeParts()));
      return new DdlGenerator.TableDdl(
          Stream.concat(
                  ddl.statements().stream(),
                  defined.values().stream()
                      .flatMap(column -> writer.finish(wanted.name(), column).stream()))
              .toList(),
          typed,
          Stream.concat(ddl.deferred().stream(), deferred.stream()).toList(),
          Stream.concat(ddl.notes().stream(), leftOut.stream()).toList());
    }

    private List<TargetColumn> identities() {
      List<TargetColumn> identities = new ArrayList<>();
      for (SchemaColumn column : source.columns()) {
        TargetColumn target = kept.get(column.name());
        if (target != null
            && !target.nullable()
            && column.value() instanceof ColumnValue.Identity identity) {
          identities.add(
              wanted.primaryKey().contains(target.name()) ? 0 : identities.size(),
              target.numbered(identity));
        }
      }
      return identities;
    }

    private void value(SchemaColumn column, Map<String, TargetColumn> defined) {
      ColumnValue value = column.value();
      TargetColumn target = kept.get(column.name());
      if (column.onUpdate() != null) {
        leftOut.add("the automatic update of " + column.name());
      }
      if (value == null
          || column.column().generated()
          || (target != null && defined.containsKey(target.name()))) {
        return;
      }
      if (target != null && value instanceof ColumnValue.Default given) {
        TranslatedSql sql =
            expressions.writeDefault(given.expression(), target.type().type(), this);
        if (!sql.isRefused()) {
          if (InlineDefaults.isSafe(given.expression(), target.type().type())) {
            defined.put(target.name(), target.withDefault(sql.sql()));
          } else {
            deferred.add(
                new SchemaObject(
                    SchemaObject.Type.DEFAULT,
                    wanted.name(),
                    target.name(),
                    writer.setDefault(wanted.name(), target.name(), sql.sql()),
                    ""));
          }
          return;
        }
      }
      leftOut.add(
          (value instanceof ColumnValue.Identity
                  ? "the automatic numbering of "
                  : "the default of ")
              + column.name());
    }

    /** A column that already has a native type got it from the user, who chose how it compares. */
    private void collations() {
      List<String> unique = uniqueTexts(wanted);
      for (SchemaColumn column : source.columns()) {
        TargetColumn target = kept.get(column.name());
        if (target != null
            && column.collation().ignoresCase()
            && unique.contains(target.name())
            && wanted.column(target.name()).orElseThrow().nativeType().isEmpty()) {
          leftOut.add(
              "the case-insensitive collation of "
                  + column.name()
                  + " (its unique key now accepts both 'a' and 'A')");
        }
      }
    }

    private void checks() {
      NameAllocator names = new NameAllocator(writer.names(), Set.of());
      for (SchemaCheck check : source.checks()) {
        Optional<TranslatedSql> exact =
            Optional.ofNullable(check.condition().tree())
                .filter(condition -> condition.walk().allMatch(this::isAvailable))
                .map(condition -> expressions.writeCheck(check.condition(), this))
                .filter(sql -> !sql.isRefused() && sql.differences().isEmpty());
        if (exact.isEmpty()) {
          leftOut.add(
              "constraint "
                  + (check.name().isEmpty()
                      ? "CHECK (" + check.condition().text() + ")"
                      : check.name()));
          continue;
        }
        String name =
            names.take(
                ObjectNames.forTable(
                    wanted.name(), check.name().isEmpty() ? "check" : check.name()));
        deferred.add(
            new SchemaObject(
                SchemaObject.Type.TRANSLATED_CHECK,
                wanted.name(),
                name,
                writer.addCheck(wanted.name(), name, exact.get().sql()),
                ""));
      }
    }

    private boolean isAvailable(Expression part) {
      if (!(part instanceof Expression.ColumnReference reference)) {
        return true;
      }
      TargetColumn column = kept.get(reference.column().name());
      return column != null
          && wanted.foreignKeys().stream()
              .noneMatch(
                  key -> key.columns().contains(column.name()) && !writer.allowsChecksOn(key));
    }

    private Column define(Column column, TargetColumn target) {
      return new Column(
          column.name(),
          column.nativeType(),
          column.type(),
          column.nullable(),
          false,
          column.wireType(),
          writer.define(target),
          false);
    }

    @Override
    public TableName relation(TableName name) {
      return wanted.name();
    }

    @Override
    public TypedColumn column(TableName table, String name) {
      TargetColumn column = kept.get(name);
      if (column == null) {
        throw new UnsupportedSqlException("a column that is not copied as it is");
      }
      return column.typed();
    }

    @Override
    public String fold(String name) {
      return name;
    }
  }
}
