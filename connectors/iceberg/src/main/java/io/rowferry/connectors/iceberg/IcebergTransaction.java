package io.rowferry.connectors.iceberg;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.StepLocks;
import io.rowferry.connectors.sink.VersionedTables;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.iceberg.types.Types.NestedField;

/**
 * One session's changes to the ledger and to any tables. They commit together, through the {@link
 * CommitLog}.
 */
final class IcebergTransaction implements StepLocks, VersionedTables, AutoCloseable {
  private final Warehouse warehouse;
  private final JournalLedgerStorage records;
  private final CommitLog log;
  private final Map<TableName, TableCache> caches = new HashMap<>();
  private final Map<TableName, TableFiles> views = new HashMap<>();

  /** Each table's lineage when this transaction first looked at the table. */
  private final Map<TableName, String> lineages = new HashMap<>();

  private final Map<TableName, ClaimedTable> edits = new LinkedHashMap<>();
  private final Set<TableName> toSweep = new HashSet<>();
  private JournalLedgerStorage.Step step = new JournalLedgerStorage.Step("", "");
  private volatile boolean stopped;

  private record ClaimedTable(CommitLog.StoredCommit claim, TableEdit edit) {}

  IcebergTransaction(Warehouse warehouse) {
    this.warehouse = warehouse;
    records = warehouse.records();
    log = new CommitLog(warehouse, this::cache);
  }

  Warehouse warehouse() {
    return warehouse;
  }

  JournalLedgerStorage records() {
    return records;
  }

  StagingTable staging(TableName name) {
    return new StagingTable(records, name);
  }

  /**
   * The ledger may say that this step is done, so the tables must have its changes before it goes
   * on.
   */
  @Override
  public void enter(String runId, String name) {
    step = new JournalLedgerStorage.Step(runId, name);
    log.recover(commit -> commit.run().equals(runId) && commit.step().equals(name));
  }

  @Override
  public void evict(String runId) {
    log.recover(commit -> commit.run().equals(runId));
    for (CommitLog.StoredCommit claim : log.all()) {
      if (!claim.decided() && claim.run().equals(runId) && !edits.containsKey(claim.tableName())) {
        log.release(claim);
        log.sweep(claim.tableName());
      }
    }
  }

  /** The table's current definition, or empty if there is no such table. */
  Optional<IcebergTable> find(TableName name) {
    if (views.containsKey(name)) {
      return Optional.of(views.get(name).table());
    }
    return load(name);
  }

  @Override
  public Optional<String> lineage(TableName name) {
    return lineages.containsKey(name) || load(name).isPresent()
        ? Optional.ofNullable(lineages.get(name))
        : Optional.empty();
  }

  /** The rows that this transaction sees in a table or a staging table. */
  TableFiles files(TableName name) {
    if (StagingTable.isStaging(name)) {
      return staging(name).files(staging(name).target(warehouse), this::checkStopped);
    }
    TableFiles view = views.get(name);
    if (view == null) {
      view = cache(name).currentFiles(load(name).orElseThrow(() -> Warehouse.missing(name)));
      views.put(name, view);
    }
    return view;
  }

  /** Changes a table or a staging table. */
  <T> T edit(TableName name, Function<TableEdit, T> work) {
    checkStopped();
    if (!StagingTable.isStaging(name)) {
      return work.apply(claimed(name).edit());
    }
    String owner = staging(name).require(LedgerStorage.Lock.SHARED).id();
    try (TableCache cache = new TableCache(this::checkStopped);
        TableEdit edit = new TableEdit(files(name), cache, owner)) {
      T result = work.apply(edit);
      staging(name).clear();
      staging(name).put(edit.table(), edit.files().files());
      return result;
    }
  }

  /** Searches a table by key, without claiming it. */
  KeyIndex index(TableName name, List<NestedField> key) {
    return cache(name).index(key);
  }

  void dropped(TableName name) {
    views.remove(name);
    lineages.remove(name);
    TableLineage.forget(records, name);
  }

  /** Call it after a table's definition has changed. */
  void redefined(TableName name) {
    if (edits.containsKey(name)) {
      warehouse.find(name).ifPresent(requireNonNull(views.get(name))::redefine);
    } else {
      views.remove(name);
    }
  }

  /** Deletes the table's unused files once this transaction has committed. */
  void sweepAfterCommit(TableName name) {
    log.requestSweep(records, name);
    toSweep.add(name);
  }

  void commit() {
    checkStopped();
    Map<CommitLog.StoredCommit, TableFiles> decided = new LinkedHashMap<>();
    Map<String, String> summary = summary();
    try {
      edits.keySet().forEach(this::requireSameLineage);
      edits
          .values()
          .forEach(
              table ->
                  decided.put(
                      log.decide(table.claim(), table.edit(), summary, records),
                      table.edit().files()));
      records.commit();
    } catch (RuntimeException e) {
      rollback();
      throw e;
    }
    Set<TableName> written = new HashSet<>(toSweep);
    written.addAll(edits.keySet());
    forget();
    decided.forEach(log::complete);
    written.forEach(log::sweep);
  }

  void rollback() {
    records.rollback();
    List<CommitLog.StoredCommit> claims = edits.values().stream().map(ClaimedTable::claim).toList();
    forget();
    try {
      for (CommitLog.StoredCommit claim : claims) {
        log.release(claim);
        log.sweep(claim.tableName());
      }
    } catch (StoreException unreachable) {
      // The next transaction that claims the table deletes the files.
    }
  }

  void stop() {
    stopped = true;
  }

  void checkStopped() {
    if (stopped) {
      throw StoreException.retryable("The session was stopped.");
    }
  }

  @Override
  public void close() {
    rollback();
    caches.values().forEach(TableCache::close);
  }

  private ClaimedTable claimed(TableName name) {
    ClaimedTable table = edits.get(name);
    if (table == null) {
      TableFiles files = files(name);
      files.table().checkWritable();
      CommitLog.StoredCommit claim =
          log.claim(files.table(), requireNonNull(lineages.get(name)), step, records);
      table = new ClaimedTable(claim, new TableEdit(files, cache(name), claim.id()));
      edits.put(name, table);
    }
    return table;
  }

  private Optional<IcebergTable> load(TableName name) {
    log.recover(name);
    Optional<TableLineage> found = TableLineage.find(warehouse, name);
    found.ifPresent(lineage -> lineages.putIfAbsent(name, lineage.id()));
    return found.map(TableLineage::table);
  }

  /** The step's next attempt sees the table as it is now, and knows what that means for it. */
  private void requireSameLineage(TableName name) {
    if (TableLineage.find(warehouse, name)
        .filter(found -> found.id().equals(lineages.get(name)))
        .isEmpty()) {
      throw StoreException.retryable(
          name + " was rolled back or dropped while Rowferry was writing to it.");
    }
  }

  private TableCache cache(TableName name) {
    return caches.computeIfAbsent(name, absent -> new TableCache(this::checkStopped));
  }

  /** What the snapshot tells its readers: who wrote it, and how far the source had got. */
  private Map<String, String> summary() {
    Map<String, String> summary = new TreeMap<>(Map.of(SnapshotWriter.RUN, step.runId()));
    records
        .written()
        .forEach(
            (key, text) -> {
              if (key.kind().equals("lane")) {
                summary.put("rowferry.position", text);
              } else if (key.scope().equals("watermarks") && !key.name().contains(" ")) {
                summary.put("rowferry.watermark." + key.name(), text);
              }
            });
    return summary;
  }

  private void forget() {
    edits.values().forEach(table -> table.edit().close());
    edits.clear();
    views.clear();
    lineages.clear();
    toSweep.clear();
  }
}
