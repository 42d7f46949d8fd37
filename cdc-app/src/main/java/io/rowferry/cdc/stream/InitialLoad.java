package io.rowferry.cdc.stream;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.activities.copy.RejectedRows;
import io.rowferry.activities.ledger.TablePositions;
import io.rowferry.activities.match.TableJob;
import io.rowferry.cdc.bridge.SourceLogs;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.replica.EnumLabels;
import io.rowferry.cdc.replica.ReplicaLedger;
import io.rowferry.cdc.replica.ReplicatedTable;
import io.rowferry.cdc.watch.StreamMonitor;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Loads the captured tables that the replica does not follow yet, and records where each goes on.
 */
record InitialLoad(StreamContext site, TableLoader loader, StreamMonitor gauges) {
  /**
   * Gives the place in the log from which on the replica is known to be a state of the source.
   *
   * @param origin a snapshot to use in place of a new one
   */
  String run(StoredState.Roll roll, Optional<LogSnapshot> origin) {
    List<StoredState.Captured> missing = missing(roll);
    Set<TableName> present = site.tables();
    List<TableName> tables =
        missing.stream().map(StoredState.Captured::table).filter(present::contains).toList();
    String settled = LogPosition.START;
    if (!tables.isEmpty()) {
      gauges.reloadPending();
      String end = site.unlessDropped(tables, () -> loadAndFollow(tables, missing, origin));
      // After a reload, the log may hold a reason to reload another table.
      settled = origin.isPresent() ? LogPosition.START : end;
    }
    List<ReplicatedTable> followed =
        site.writing(
            sink -> {
              ReplicaLedger ledger = new ReplicaLedger(sink, site.stream().name());
              ledger.releaseUnfollowed();
              sink.commit();
              return ledger.tables();
            });
    gauges.differs(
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

  /** Gives the log's position at the end of the load. */
  private String loadAndFollow(
      List<TableName> tables, List<StoredState.Captured> missing, Optional<LogSnapshot> origin) {
    Preflight check = new Preflight(site);
    if (origin.isEmpty()) {
      // The change that led to a reload may have made the table unfit.
      check.source(tables);
    }
    check.replica(tables).throwIfAny();
    SourceLog log = SourceLogs.of(site);
    try (LogSnapshot snapshot = origin.orElseGet(() -> log.snapshot(tables))) {
      String shared = snapshot.id();
      Map<TableName, CapturedTable> described =
          site.reading(
              session -> {
                if (shared != null && !session.get(Snapshots.class).join(shared)) {
                  throw StoreException.retryable("The load's snapshot is gone.");
                }
                return tables.stream()
                    .collect(toMap(table -> table, table -> log.describe(session, table)));
              });
      List<TableName> marked =
          tables.stream()
              .filter(
                  table ->
                      log.marks().isPresent()
                          && requireNonNull(described.get(table)).needsOneMoment())
              .toList();
      ObjectNode job = job(log, tables, marked, shared);
      Map<TableName, TableName> sinks =
          LoadJobs.resolve(site, job).stream()
              .collect(toMap(table -> table.selection().table(), TableJob::sink));
      site.writing(
          sink -> {
            OwnColumns own = new OwnColumns(site, check.findings());
            sinks.forEach(
                (table, name) -> own.checkLoad(sink, requireNonNull(described.get(table)), name));
            check.findings().throwIfAny();
            sinks.values().forEach(new ReplicaLedger(sink, site.stream().name())::reserve);
            described.values().forEach(new EnumLabels(site, sink)::addMissing);
            sink.commit();
            return true;
          });
      load(job, shared);
      String end = log.present();
      site.writing(
          sink -> {
            for (StoredState.Captured captured :
                missing.stream().filter(table -> described.containsKey(table.table())).toList()) {
              TableName name = requireNonNull(sinks.get(captured.table()));
              boolean isMarked = marked.contains(captured.table());
              String from =
                  isMarked
                      ? log.marks()
                          .orElseThrow()
                          .apply(new TablePositions(sink).logMark(name).orElseThrow())
                      : snapshot.from().apply(captured.table());
              CapturedTable source = requireNonNull(described.get(captured.table()));
              if (!log.hasFixedColumns() && !site.hasLikeEngines()) {
                List<String> fields = Column.names(sink.catalog().describe(name).columns());
                source = source.withFields(fields);
                new ReplicaLedger(sink, site.stream().name()).putLoadedFields(name, fields);
              }
              new ReplicaLedger(sink, site.stream().name())
                  .put(
                      new ReplicatedTable(
                          captured.since(),
                          source,
                          name,
                          from,
                          isMarked || shared != null ? from : end,
                          0));
            }
            sink.commit();
            return true;
          });
      return end;
    }
  }

  /** Also forgets each table whose changes have not all been captured since its load. */
  private List<StoredState.Captured> missing(StoredState.Roll roll) {
    Set<StoredState.Captured> captured = Set.copyOf(roll.tables());
    return site.writing(
        sink -> {
          ReplicaLedger ledger = new ReplicaLedger(sink, site.stream().name());
          List<StoredState.Captured> missing = new ArrayList<>(roll.tables());
          for (ReplicatedTable table : ledger.tables()) {
            StoredState.Captured own = new StoredState.Captured(table.name(), table.since());
            if (captured.contains(own)) {
              missing.remove(own);
            } else {
              ledger.forget(table.name());
              if (!roll.names().contains(table.name())) {
                gauges.warn(
                    table.name()
                        + " is no longer captured. The replica's "
                        + table.sink()
                        + " stays as it is.");
              }
            }
          }
          sink.commit();
          return missing;
        });
  }

  private ObjectNode job(
      SourceLog log, List<TableName> tables, List<TableName> marked, @Nullable String snapshot) {
    ObjectNode job =
        LoadJobs.of(site, tables).put("verify", snapshot != null && site.replica().verifyLoad());
    ObjectNode source = job.withObjectProperty("source").put("snapshot", snapshot);
    for (TableName table : marked) {
      source.withArrayProperty("logMarks").add(table.toString());
      ((ObjectNode) job.path("tables").get(tables.indexOf(table))).put("chunkRows", Long.MAX_VALUE);
    }
    ObjectNode sink = job.withObjectProperty("sink").put("allowOrphans", true).put("analyze", true);
    if (!log.hasFixedColumns() && !site.hasLikeEngines()) {
      source.withObjectProperty("parameters").put("sample", "all");
      sink.put("addColumns", site.stream().schemaChanges().apply());
    }
    return job;
  }

  private void load(ObjectNode job, @Nullable String snapshot) {
    String id = "load-" + site.stream().name() + "-" + UUID.randomUUID();
    gauges.loading(id);
    try {
      loader.load(site, id, job).forEach(gauges::warn);
    } catch (StoreException e) {
      // A restart of the source ends the snapshot, and another will do.
      boolean lost =
          snapshot != null && !site.reading(session -> session.get(Snapshots.class).join(snapshot));
      String reason = e.reason().replace(RejectedRows.ADVICE, "");
      throw (lost || e.kind() == StoreException.Kind.TRANSIENT
              ? StoreException.retryable(reason)
              : StoreException.permanent(reason))
          .at("The load " + id + " failed, and until one succeeds its tables are not followed");
    }
  }
}
