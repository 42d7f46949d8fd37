package io.rowferry.activities.stream.schema;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.ledger.MigrationLedger;
import io.rowferry.activities.stream.MigrationRules;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.apply.ReplicatedTable;
import io.rowferry.activities.stream.schema.SchemaLedger.StoredSchemaState;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.MigrationPlan;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.SchemaPart.Role;
import io.rowferry.connectors.migration.SchemaParts;
import io.rowferry.connectors.migration.SequenceCopy;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.migration.ObjectReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** What any process can ask about the schema changes that a live migration has followed. */
public record FollowedSchema(StreamContext context) {
  private static final String MATERIALIZED = "materialized view";

  /**
   * Records the source's present schema as the one that the target has. Call this when a stream
   * begins without a load, once its ledger has its tables and before its source takes writes.
   */
  public void beginAtPresent() {
    List<TableCopy> tables =
        ReplicaLedger.read(context, ReplicaLedger::tables).stream()
            .map(ReplicatedTable::names)
            .toList();
    PlannedSchema plan = PlannedSchema.read(context, tables);
    // The old database's objects have names and forms that no conversion can know.
    begin(plan, tables, requireNonNull(context.migration()).reversed() && !context.isSameEngine());
  }

  /**
   * Whether the target has every change that the source's schema has had up to now. It reads only
   * catalogs. The running follower catches up by itself, so a caller only has to wait.
   */
  public boolean isCurrent() {
    return context.migration() == null || isAt(PlannedSchema.version(context));
  }

  /**
   * The changes since the migration's plan that the user must make in the target. The list is
   * complete only while the schema {@linkplain #isCurrent is current}.
   */
  public List<ObjectReport> manualWork() {
    return read(
        ledger ->
            ledger.state().stream()
                .flatMap(
                    state ->
                        Stream.concat(
                            state.uncaptured().stream().map(FollowedSchema::report),
                            ledger.parts().stream().flatMap(part -> part.report().stream())))
                .distinct()
                .sorted(Comparator.comparing(ObjectReport::name))
                .toList());
  }

  /**
   * Computes the target's materialized views again, since no log shows the source's refreshes.
   * Returns those that the target has refused to refresh.
   */
  public List<ObjectReport> refreshViews() {
    if (read(SchemaLedger::parts).stream().noneMatch(part -> part.kind().equals(MATERIALIZED))) {
      return List.of();
    }
    PlannedSchema plan = plan();
    List<ObjectReport> refused = new ArrayList<>();
    for (PlannedPart part : plan.parts()) {
      PlannedObject rows = part.object();
      List<String> refresh = part.part().add();
      if (refresh == null || !rows.kind().equals("rows") || !rows.name().startsWith(MATERIALIZED)) {
        continue;
      }
      try {
        context.writing(
            sink -> {
              sink.get(SchemaEditor.class)
                  .execute(
                      Stream.concat(plan.preamble().stream(), refresh.stream()).toList(), true);
              sink.commitDurably();
              return true;
            });
      } catch (StoreException e) {
        if (e.kind() == StoreException.Kind.TRANSIENT || context.isCancelled()) {
          throw e;
        }
        refused.add(
            manual(rows.kind(), rows.name(), "Refreshing it failed:", e.reasonWithoutRow()));
      }
    }
    return refused;
  }

  /** The sequences that number no column, as of the last schema that was followed. */
  public List<SequenceCopy> sequences() {
    return read(SchemaLedger::state).stream()
        .flatMap(state -> state.sequences().stream())
        .map(names -> new SequenceCopy(names.source().restore(), names.target().restore()))
        .toList();
  }

  /** Whether the target has any table that the migration has created, or has begun to create. */
  public boolean hasTablesInTarget() {
    List<StoredSchemaPart> parts = read(SchemaLedger::parts);
    return context.writing(
        sink ->
            parts.stream()
                .filter(part -> part.hasRole(Role.TABLE))
                .map(part -> requireNonNull(part.tableName()))
                .anyMatch(sink.get(SinkTables.class)::exists));
  }

  /** The names of the tables that the target has, whether they are followed or await a load. */
  public List<TableCopy> names() {
    return context.writing(
        sink -> {
          Map<TableName, TableCopy> names = new LinkedHashMap<>();
          SchemaLedger ledger = new SchemaLedger(sink, context.stream().name());
          if (ledger.state().isPresent()) {
            ledger.names().forEach(table -> names.put(table.source(), table));
          }
          new ReplicaLedger(sink, context.stream().name())
              .tables()
              .forEach(table -> names.put(table.name(), table.names()));
          return List.copyOf(names.values());
        });
  }

  /** The columns that the migration has given a table of the target. */
  public List<String> columnsOf(TableName table) {
    return read(SchemaLedger::parts).stream()
        .filter(part -> part.hasRole(Role.COLUMN) && table.equals(part.tableName()))
        .map(StoredSchemaPart::column)
        .toList();
  }

  /** The names and transforms that a stream has recorded, also after its cutover. */
  public static List<TableCopy> recordedNames(SinkSession sink, String stream) {
    return new SchemaLedger(sink, stream).names();
  }

  /**
   * Makes the target ready for a load of these tables of the source, with their present columns.
   *
   * @param owner the instance of the stream that has claimed the target
   */
  public PreparedLoad prepareLoad(String owner, List<TableName> tables) {
    return new PreparedLoad(context, owner, plan(), tables);
  }

  /** Deletes the records of a stream that has ended for good. */
  public void forget() {
    context.writing(
        sink -> {
          PreparedLoad.dropStagingTables(context, sink);
          new SchemaLedger(sink, context.stream().name()).erase();
          sink.commit();
          return true;
        });
  }

  boolean isAt(String version) {
    return read(SchemaLedger::state).map(StoredSchemaState::version).equals(Optional.of(version));
  }

  /** Plans the source's present schema, under the names that the target has. */
  PlannedSchema plan() {
    PlannedSchema plan = PlannedSchema.read(context, names());
    if (context.hasTransforms()) {
      LostMasks.refuse(read(SchemaLedger::names), plan.tables());
    }
    return plan;
  }

  /** The first direction begins at the plan that the migration has run. */
  public void beginIfNew() {
    if (read(SchemaLedger::state).isPresent()) {
      return;
    }
    MigrationRules rules = requireNonNull(context.migration());
    if (rules.reversed()) {
      beginAtPresent();
      return;
    }
    MigrationPlan first =
        context.writing(sink -> new MigrationLedger(sink, rules.migration()).uncheckedPlan());
    begin(
        context.writing(sink -> new PlannedSchema(first, sink.get(SchemaParts.class))),
        first.tables(),
        false);
  }

  /** With {@code foreign}, only tables and columns can later be changed or dropped. */
  private void begin(PlannedSchema plan, List<TableCopy> tables, boolean foreign) {
    List<StoredSchemaPart> parts =
        plan.created()
            .map(StoredSchemaPart::of)
            .map(
                part ->
                    foreign
                            && !part.hasRole(Role.TABLE, Role.COLUMN)
                            && !part.id().startsWith("manual ")
                        ? part.defined(part.definition(), null)
                        : part)
            .toList();
    context.writing(
        sink -> {
          new SchemaLedger(sink, context.stream().name())
              .begin(parts, tables, new StoredSchemaState(null, Map.of(), plan.sequences()));
          sink.commitDurably();
          return true;
        });
  }

  private static ObjectReport report(SchemaLedger.StoredUncaptured table) {
    return manual(
        "table",
        table.table().restore().toString(),
        "Its rows are not copied, because its changes cannot be captured.",
        table.reason());
  }

  private static ObjectReport manual(String kind, String name, String... notes) {
    return new ObjectReport(
        kind, name, ObjectReport.State.MANUAL, false, List.of(notes), List.of(), "", "");
  }

  private <T> T read(Function<SchemaLedger, T> work) {
    return context.writing(sink -> work.apply(new SchemaLedger(sink, context.stream().name())));
  }
}
