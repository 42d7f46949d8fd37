package io.rowferry.activities.stream.schema;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.activities.ledger.TablePositions;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.value.TypeWidening;
import io.rowferry.activities.value.ZeroDates;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.SchemaPart.Role;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Trait;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The target's side of a load during a live migration. Every table keeps its old rows until the new
 * ones are all there.
 *
 * <p>The load itself sees to that if the table already has the right definition. Old rows need not
 * fit another definition, so such a table stays as it is, and the load goes to a staging table with
 * the new columns. {@link #publish} then changes the definition together with the rows. A table
 * whose zero dates must be restored is staged too, because a load can only bring NULL for them.
 */
public final class PreparedLoad {
  private final StreamContext context;
  private final String owner;
  private final PlannedSchema plan;
  private final TargetParts target;
  private final SchemaUpdate update;

  /** The tables whose new rows go to a staging table, and are not published yet. */
  private final Set<TableName> staged = new HashSet<>();

  private final List<TableCopy> tables;

  PreparedLoad(StreamContext context, String owner, PlannedSchema plan, List<TableName> sources) {
    this.context = context;
    this.owner = owner;
    this.plan = plan;
    target = new TargetParts(context, owner, plan.preamble());
    update = new SchemaUpdate(context, plan, target);
    List<TableCopy> wanted = sources.stream().map(plan::names).toList();
    target.write((sink, ledger) -> dropStagingTables(context, sink));
    wanted.stream()
        .map(TableCopy::target)
        .filter(
            table ->
                (update.changesDefinition(table) && target.hasRows(table))
                    || restoresZeroDates(table))
        .forEach(staged::add);
    tables = update.prepareLoad(wanted, staged);
    staged.forEach(this::createStaging);
    // The rows are the migration's own, even in a table that it has followed only as a partition.
    target.write(
        (sink, ledger) -> {
          ReplicaLedger stream = new ReplicaLedger(sink, context.stream().name());
          tables.stream()
              .map(TableCopy::target)
              .filter(table -> stream.otherWriter(table).isEmpty())
              .forEach(stream::reserve);
        });
  }

  /** The tables to load. A new table that the target cannot have is left out, as manual work. */
  public List<TableCopy> tables() {
    return tables;
  }

  /** The table into which the load must write the rows of this table of the target. */
  public TableName destination(TableName table) {
    return staged.contains(table) ? stagingOf(table) : table;
  }

  /** Gives those of the loaded tables that were staged their new definition and their new rows. */
  public void publish(Collection<TableName> loaded) {
    List<TableName> due = loaded.stream().filter(staged::contains).toList();
    if (due.isEmpty()) {
      return;
    }
    if (context.writing(sink -> sink.get(SchemaEditor.class).isTransactional())) {
      target.inOneTransaction(() -> publishTogether(due));
    } else {
      due.forEach(this::publishAlone);
    }
    target.write((sink, ledger) -> due.forEach(table -> drop(sink, stagingOf(table))));
  }

  /** Drops the staging tables that a failed or killed load has left. */
  static void dropStagingTables(StreamContext context, SinkSession sink) {
    sink.catalog().entries().stream()
        .map(Catalog.Entry::name)
        .filter(table -> table.name().startsWith(prefix(context)))
        .forEach(table -> drop(sink, table));
  }

  private void publishTogether(List<TableName> due) {
    update.detach(Set.copyOf(due), part -> true);
    // The old rows go first, because they need not fit the new definition.
    target.write(
        (sink, ledger) -> due.forEach(table -> sink.get(Merging.class).deleteWithin(table, null)));
    due.forEach(staged::remove);
    update.define(Set.copyOf(due), staged, part -> true);
    target.write((sink, ledger) -> due.forEach(table -> replaceRows(sink, table)));
  }

  /**
   * For a target whose DDL commits. A column that becomes narrower changes after the rows, since
   * its old type holds both the old and the new values. Any other changes just before them.
   */
  private void publishAlone(TableName table) {
    Table old = context.writing(sink -> sink.catalog().describe(table));
    Table fresh = context.writing(sink -> sink.catalog().describe(stagingOf(table)));
    Predicate<PlannedPart> early = part -> !narrows(old, fresh, part.part().column());
    // This comes first, so that no column has been dropped if the old rows refuse a new type.
    for (PlannedPart part : columns(table)) {
      String name = part.part().column();
      if (old.column(name).isPresent() && !target.has(part) && early.test(part)) {
        if (!target.add(part)) {
          throw unfitRows(table, part);
        }
      }
    }
    staged.remove(table);
    update.define(Set.of(table), staged, early);
    update.dropOutdatedKey(table);
    target.write((sink, ledger) -> replaceRows(sink, table));
    update.define(Set.of(table), staged, part -> true);
  }

  private static boolean narrows(Table old, Table fresh, String name) {
    Column before = old.column(name).orElse(null);
    Column after = fresh.column(name).orElse(null);
    return before != null
        && after != null
        && TypeWidening.holds(before, after)
        && !TypeWidening.holds(after, before);
  }

  private StoreException unfitRows(TableName table, PlannedPart column) {
    return StoreException.permanent(
        "The source has changed the type of %s.%s, and the target cannot convert the table's old rows. %s The table keeps them. Change or delete those rows, and run the migration again."
            .formatted(
                table,
                column.part().column(),
                String.join(
                    " ",
                    requireNonNull(target.find(column.key()).orElseThrow().problem()).notes())));
  }

  private void replaceRows(SinkSession sink, TableName table) {
    // The lock keeps a follower that has been replaced from publishing over newer rows.
    var unused = new ReplicaLedger(sink, context.stream().name()).lock(0, owner);
    sink.get(Merging.class).deleteWithin(table, null);
    List<Column> written = writtenColumns(sink, table);
    sink.get(SchemaEditor.class).setZeroDates(stagingOf(table), zeroDateColumns(written));
    sink.get(Staging.class).append(table, stagingOf(table), written);
  }

  private List<Column> writtenColumns(SinkSession sink, TableName table) {
    Table now = sink.catalog().describe(table);
    return columns(table).stream()
        .flatMap(part -> now.column(part.part().column()).stream())
        .filter(column -> !column.generated())
        .toList();
  }

  private boolean restoresZeroDates(TableName table) {
    return requireNonNull(context.migration()).restoresZeroDates()
        && update.hasTable(table)
        && context.writing(
            sink ->
                sink.get(SinkTables.class).exists(table)
                    && !zeroDateColumns(writtenColumns(sink, table)).isEmpty());
  }

  private List<String> zeroDateColumns(List<Column> columns) {
    return requireNonNull(context.migration()).restoresZeroDates()
        ? Column.names(columns.stream().filter(ZeroDates::areRestoredIn).toList())
        : List.of();
  }

  /** A column that stays has the table's own type, which after a reversal is not the plan's. */
  private void createStaging(TableName table) {
    target.write(
        (sink, ledger) -> {
          Table now = sink.catalog().describe(table);
          Map<String, String> types = new LinkedHashMap<>();
          for (PlannedPart part : columns(table)) {
            types.put(
                part.part().column(),
                now.column(part.part().column())
                    .filter(column -> target.has(part) && !column.generated())
                    // MySQL 5.7 makes a timestamp NOT NULL unless it is told otherwise.
                    .map(
                        column ->
                            column.nativeType()
                                + (column.type().has(Trait.ZERO_DATES) ? " NULL" : ""))
                    .orElse(part.part().definition()));
          }
          sink.get(SchemaEditor.class).createStaging(stagingOf(table), table, types);
        });
  }

  private List<PlannedPart> columns(TableName table) {
    return plan.parts().stream()
        .filter(part -> part.is(Role.COLUMN) && table.equals(part.part().table()))
        .toList();
  }

  /** Every try uses the same name, so that its load takes over from the one before. */
  private TableName stagingOf(TableName table) {
    return new TableName(
        table.schema(), prefix(context) + LedgerText.digest(table).substring(0, 12));
  }

  private static String prefix(StreamContext context) {
    return "rowferry_reload_" + LedgerText.digest(context.stream().name()).substring(0, 8) + "_";
  }

  private static void drop(SinkSession sink, TableName staging) {
    new TablePositions(sink).forgetLogMark(LedgerText.digest(staging));
    sink.get(SinkTables.class).drop(staging);
  }
}
