package io.rowferry.activities.lifecycle;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Locale;

/**
 * Refuses a table that has changed since planning. Values are checked against the planned types, so
 * a column of another type could round them silently.
 */
public final class SchemaDriftCheck {
  private SchemaDriftCheck() {}

  /** {@code advice} is appended to the error message. */
  static void checkSink(SinkSession sink, TablePlan table, String advice) {
    checkSink(sink, table, true, advice);
  }

  static void checkSink(SinkSession sink, TablePlan table, boolean prepared, String advice) {
    if (!sink.has(SinkTables.class) || !sink.get(SinkTables.class).exists(table.sink())) {
      return;
    }
    Table now = sink.catalog().describe(table.sink());
    if (hasFixedTypes(now.columns())) {
      // A widened column has its old type until the table is prepared.
      List<Column> settled =
          now.columns().stream()
              .filter(column -> prepared || !awaitsWidening(table, column))
              .toList();
      checkTypes(table.rows().mapping().targets(), now.withColumns(settled), "sink", advice);
    }
    Selection.Since since = table.rows().mapping().selection().since();
    if (since != null && since.inclusive() && sink.get(SinkTables.class).isEmpty(table.sink())) {
      throw StoreException.permanent(
          "The sink's "
              + table.sink()
              + " was emptied after the run was planned to read only the rows from its watermark on. "
              + advice);
    }
  }

  /**
   * Checks the source's types, because a value is not checked if its planned type fits the sink.
   * Call it after a read, in the same session, whose locks then keep the types as they were read.
   */
  public static void checkRead(SourceSession source, List<TablePlan> tables) {
    checkSource(source, tables, "Run the job again, without resume (--resume).");
  }

  static void checkSource(SourceSession source, List<TablePlan> tables, String advice) {
    source
        .currentColumns(tables.stream().map(table -> table.rows().mapping().selection()).toList())
        .forEach(
            (selection, columns) ->
                checkTypes(
                    selection.columns(),
                    Table.of(selection.table(), Table.Storage.ORDINARY, withoutEnums(columns)),
                    "source",
                    advice));
  }

  /** A new label is no reason to stop, because the sink either takes it or refuses its row. */
  private static List<Column> withoutEnums(List<Column> columns) {
    return columns.stream().filter(column -> column.type().labels().isEmpty()).toList();
  }

  /**
   * If rows may have other columns, each value has its own type and a column's type is only a
   * sample.
   */
  private static boolean hasFixedTypes(List<Column> columns) {
    return !columns.contains(Column.REST);
  }

  private static void checkTypes(List<Column> planned, Table table, String end, String advice) {
    for (Column column : planned) {
      table
          .column(column.name())
          .filter(now -> !isSameType(column, now))
          .ifPresent(
              now -> {
                throw StoreException.permanent(
                    "Column %s of the %s's %s is now %s, and the run was planned for %s. %s"
                        .formatted(
                            now.name(),
                            end,
                            table.name(),
                            typeName(now),
                            typeName(column),
                            advice));
              });
    }
  }

  private static String typeName(Column column) {
    ValueType type = column.type();
    return column.nativeType().isEmpty()
        ? "%s(%d,%d)"
            .formatted(type.kind(), type.precision(), type.scale())
            .toLowerCase(Locale.ROOT)
        : column.nativeType();
  }

  /** Whether the plan widens this column, and it does not have its new type yet. */
  static boolean awaitsWidening(TablePlan table, Column now) {
    return (table.structure().inferred().contains(now.name())
            || table.structure().declared().contains(now.name()))
        && table.structure().additions().containsKey(now.name())
        && table.rows().mapping().targets().stream()
            .anyMatch(planned -> planned.name().equals(now.name()) && !isSameType(planned, now));
  }

  /** A catalog may name a type differently from the statement that created it. */
  private static boolean isSameType(Column planned, Column now) {
    if (planned.nativeType().isEmpty() && now.nativeType().isEmpty()) {
      // A query's column may have no declared type, and its length is only an estimate.
      return now.type().kind() == planned.type().kind()
          && now.type().precision() <= planned.type().precision()
          && now.type().scale() <= planned.type().scale();
    }
    return planned.nativeType().equalsIgnoreCase(now.nativeType())
        || (planned.type().kind() != Kind.OTHER && planned.type().equals(now.type()));
  }
}
