package io.rowferry.activities.stream.lifecycle;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import io.rowferry.activities.copy.RejectedRows;
import io.rowferry.activities.ledger.TablePositions;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.migration.MigrationTables;
import io.rowferry.activities.stream.CapturedTables;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.activities.stream.apply.CascadingKeys;
import io.rowferry.activities.stream.apply.EnumLabelFollower;
import io.rowferry.activities.stream.apply.FollowedTransforms;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.apply.ReplicatedTable;
import io.rowferry.activities.stream.schema.FollowedSchema;
import io.rowferry.activities.stream.schema.PreparedLoad;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.sink.VersionedTables;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Loads the captured tables that the replica does not follow yet, and records their log positions.
 */
record InitialLoad(StreamContext context, TableLoader loader, StreamMonitor monitor, String owner) {
  /**
   * Returns the log position after which the replica is known to be a state of the source.
   *
   * @param origin a snapshot to use in place of a new one
   */
  String run(CapturedTables captured, Optional<LogSnapshot> origin) {
    List<CapturedTables.Entry> missing = missing(captured);
    Set<TableName> present = context.tables();
    List<TableName> tables =
        missing.stream().map(CapturedTables.Entry::table).filter(present::contains).toList();
    String settled = LogPosition.START;
    Optional<PreparedLoad> prepared = prepare(tables);
    for (List<TableName> load : loads(tables, prepared)) {
      monitor.reloadPending();
      String end =
          context.unlessDropped(load, () -> loadAndFollow(load, missing, origin, prepared));
      // After a reload, the log may hold a reason to reload another table.
      settled = origin.isPresent() ? LogPosition.START : end;
    }
    ReplicaLedger.update(context, ReplicaLedger::releaseUnfollowed);
    List<ReplicatedTable> followed = ReplicaLedger.read(context, ReplicaLedger::tables);
    monitor.differs(
        "dropped tables",
        followed.stream()
            .filter(table -> !present.contains(table.name()))
            .map(table -> "The source no longer has " + table.name() + ".")
            .toList());
    return followed.stream()
        .filter(table -> !table.settled().equals(table.from()))
        .map(ReplicatedTable::settled)
        .reduce(settled, BinaryOperator.maxBy(Comparator.naturalOrder()));
  }

  /** A migration first gives its target the tables' definitions. */
  private Optional<PreparedLoad> prepare(List<TableName> tables) {
    if (tables.isEmpty() || context.migration() == null) {
      return Optional.empty();
    }
    monitor.reloadPending();
    return Optional.of(
        context.unlessDropped(
            tables, () -> new FollowedSchema(context).prepareLoad(owner, tables)));
  }

  /** The tables of each load, in order. */
  private List<List<TableName>> loads(List<TableName> tables, Optional<PreparedLoad> prepared) {
    List<TableName> ready =
        prepared.map(load -> load.tables().stream().map(TableCopy::source).toList()).orElse(tables);
    if (ready.isEmpty() || !CascadingKeys.areApplied(context)) {
      return ready.isEmpty() ? List.of() : List.of(ready);
    }
    return CascadingKeys.loadOrder(
        context.unlessDropped(
            ready,
            () ->
                context.reading(
                    session ->
                        ready.stream()
                            .map(table -> context.log().describe(session, table))
                            .toList())));
  }

  /** Returns the log's position at the end of the load. */
  private String loadAndFollow(
      List<TableName> tables,
      List<CapturedTables.Entry> missing,
      Optional<LogSnapshot> origin,
      Optional<PreparedLoad> prepared) {
    Preflight check = new Preflight(context);
    if (origin.isEmpty()) {
      // The change that caused the reload may have made the table impossible to capture.
      check.source(tables);
    }
    check.replica(tables).throwIfAny();
    SourceLog log = context.log();
    try (LogSnapshot snapshot = origin.orElseGet(() -> log.snapshot(tables))) {
      String shared = snapshot.id();
      Map<TableName, CapturedTable> described =
          context.reading(
              session -> {
                if (shared != null && !session.get(Snapshots.class).join(shared)) {
                  throw StoreException.retryable("The load's snapshot is gone.");
                }
                return tables.stream()
                    .collect(toMap(table -> table, table -> log.describe(session, table)));
              });
      CheckFindings limits = new CheckFindings();
      described.values().forEach(table -> new FollowedTransforms(context, table).check(limits));
      limits.throwIfAny();
      // An action of a foreign key cannot be repeated safely, so it needs the exact position too.
      boolean cascades = CascadingKeys.areApplied(context);
      List<TableName> marked =
          tables.stream()
              .filter(
                  table ->
                      log.loadMarks().isPresent()
                          && (requireNonNull(described.get(table)).needsOneMoment()
                              || (cascades
                                  && !CascadingKeys.of(requireNonNull(described.get(table)))
                                      .isEmpty())))
              .toList();
      ObjectNode job = job(log, tables, marked, shared);
      Map<TableName, TableName> sinks =
          LoadJobs.resolve(context, job).stream()
              .collect(toMap(table -> table.selection().table(), TableJob::sink));
      ReplicaLedger.update(
          context,
          (sink, ledger) -> {
            ReplicaOnlyColumns own = new ReplicaOnlyColumns(context, check.findings());
            sinks.forEach(
                (table, name) -> own.checkLoad(sink, requireNonNull(described.get(table)), name));
            check.findings().throwIfAny();
            sinks.values().forEach(ledger::reserve);
            described.values().forEach(new EnumLabelFollower(context, sink)::addMissing);
          });
      Map<TableName, TableName> written =
          Maps.transformValues(
              sinks, name -> prepared.map(load -> load.destination(name)).orElse(name));
      written.forEach(
          (table, name) -> {
            if (!name.equals(sinks.get(table))) {
              ((ObjectNode) job.path("tables").get(tables.indexOf(table)))
                  .put("sink", MigrationTables.quoted(name));
            }
          });
      // A lineage that is read after the load could be that of a rollback of the load.
      Map<TableName, String> lineages = lineages(sinks);
      load(job, shared);
      lineages(sinks).forEach(lineages::putIfAbsent);
      Map<TableName, String> exact = new HashMap<>();
      for (TableName table : marked) {
        String mark =
            context.writing(
                sink ->
                    new TablePositions(sink)
                        .logMark(requireNonNull(written.get(table)))
                        .orElseThrow());
        exact.put(table, log.loadMarks().orElseThrow().apply(mark));
      }
      prepared.ifPresent(load -> load.publish(sinks.values()));
      if (cascades
          && CascadingKeys.linkAny(described.values())
          && Set.copyOf(exact.values()).size() > 1) {
        String common = new CommonPosition(context).reach(tables);
        tables.forEach(table -> exact.put(table, common));
      }
      String end = log.present();
      Map<TableName, Map<String, String>> renamed = new HashMap<>();
      if (context.migration() != null) {
        new FollowedSchema(context)
            .names()
            .forEach(names -> renamed.put(names.source(), names.renamedColumns()));
      }
      ReplicaLedger.update(
          context,
          (sink, ledger) -> {
            lineages.forEach(ledger::putLineage);
            for (CapturedTables.Entry entry :
                missing.stream().filter(table -> described.containsKey(table.table())).toList()) {
              TableName name = requireNonNull(sinks.get(entry.table()));
              boolean isMarked = exact.containsKey(entry.table());
              String from =
                  isMarked
                      ? requireNonNull(exact.get(entry.table()))
                      : snapshot.from().apply(entry.table());
              CapturedTable source = requireNonNull(described.get(entry.table()));
              if (!log.hasFixedColumns() && !context.isSameEngine()) {
                ledger.putLoadedFields(name, Column.names(sink.catalog().describe(name).columns()));
              }
              ledger.put(
                  new ReplicatedTable(
                      entry.since(),
                      source,
                      name,
                      from,
                      isMarked || shared != null ? from : end,
                      0,
                      renamed.getOrDefault(entry.table(), Map.of())));
            }
          });
      return end;
    }
  }

  /** By the source's name, the lineage of each table that the replica has and keeps versions of. */
  private Map<TableName, String> lineages(Map<TableName, TableName> sinks) {
    return context.writing(
        sink -> {
          Map<TableName, String> lineages = new HashMap<>();
          sinks.forEach(
              (table, name) ->
                  sink.find(VersionedTables.class)
                      .flatMap(versions -> versions.lineage(name))
                      .ifPresent(id -> lineages.put(table, id)));
          return lineages;
        });
  }

  /** Also forgets each table whose changes have not all been captured since its load. */
  private List<CapturedTables.Entry> missing(CapturedTables captured) {

    List<CapturedTables.Entry> missing = new ArrayList<>(captured.tables());
    boolean cascades = CascadingKeys.areApplied(context);
    ReplicaLedger.update(
        context,
        ledger -> {
          if (cascades) {
            List<ReplicatedTable> followed = ledger.tables();
            Set<TableName> unfollowed = new HashSet<>(captured.names());
            followed.forEach(table -> unfollowed.remove(table.name()));
            // A table that is gone has no further changes that could be skipped.
            unfollowed.retainAll(context.tables());
            CascadingKeys.reachedFrom(unfollowed, followed)
                .forEach(table -> ledger.forget(table.name()));
          }
          for (ReplicatedTable table : ledger.tables()) {
            if (!missing.remove(new CapturedTables.Entry(table.name(), table.since()))) {
              ledger.forget(table.name());
              if (!captured.names().contains(table.name())) {
                monitor.warn(
                    table.name()
                        + " is no longer captured. The replica's "
                        + table.sink()
                        + " stays as it is.");
              }
            }
          }
        });
    return missing;
  }

  private ObjectNode job(
      SourceLog log, List<TableName> tables, List<TableName> marked, @Nullable String snapshot) {
    ObjectNode job =
        LoadJobs.of(context, tables)
            .put("verify", snapshot != null && context.replica().verifyLoad());
    ObjectNode source = job.withObjectProperty("source").put("snapshot", snapshot);
    for (TableName table : marked) {
      source.withArrayProperty("logMarks").add(table.toString());
      ((ObjectNode) job.path("tables").get(tables.indexOf(table))).put("chunkRows", Long.MAX_VALUE);
    }
    ObjectNode sink = job.withObjectProperty("sink").put("allowOrphans", true).put("analyze", true);
    if (!log.hasFixedColumns() && !context.isSameEngine()) {
      source.withObjectProperty("parameters").put("sample", "all");
      sink.put("addColumns", context.stream().schemaChanges().apply());
    }
    return job;
  }

  private void load(ObjectNode job, @Nullable String snapshot) {
    String id = "load-" + context.stream().name() + "-" + UUID.randomUUID();
    monitor.loading(id);
    try {
      loader.load(context, id, job).forEach(monitor::warn);
    } catch (StoreException e) {
      // A restart of the source ends the snapshot. The next try takes a new one.
      boolean lost =
          snapshot != null
              && !context.reading(session -> session.get(Snapshots.class).join(snapshot));
      String reason = RejectedRows.withoutAdvice(e.reason());
      throw (lost || e.kind() == StoreException.Kind.TRANSIENT
              ? StoreException.retryable(reason)
              : StoreException.permanent(reason))
          .at("The load " + id + " failed, and until one succeeds its tables are not followed");
    }
  }
}
