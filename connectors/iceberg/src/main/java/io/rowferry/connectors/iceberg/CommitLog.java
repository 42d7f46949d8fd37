package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.table.TableName;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.jspecify.annotations.Nullable;

/**
 * Makes changes to tables commit together with the ledger. A table has at most one record here:
 *
 * <ol>
 *   <li>A transaction claims the table before it writes a file, which stops any earlier
 *       transaction.
 *   <li>It saves its edit, and marks the record as decided in the same ledger commit as its other
 *       records. From then on the edit counts as made.
 *   <li>It commits the edit to the table, and deletes the record. If it dies first, the next
 *       session that needs the table or repeats the step does so instead.
 * </ol>
 *
 * <p>The table's metadata names the last edit that it has, so no edit is committed twice.
 */
final class CommitLog {
  private static final String SCOPE = "iceberg";
  private static final String COMMIT = "commit";
  private static final String SWEEP = "sweep";
  private static final int MAX_TRIES = 20;
  private static final String EDIT_PREFIX = "edit-";

  private final Warehouse warehouse;
  private final Function<TableName, TableCache> caches;
  private boolean lookedForOldEdits;

  /** A transaction's claim on a table. */
  record StoredCommit(
      int version,
      String id,
      boolean decided,
      String namespace,
      String table,
      String uuid,
      String lineage,
      String run,
      String step,
      Map<String, String> summary) {
    TableName tableName() {
      return new TableName(namespace, table);
    }
  }

  /** A mark that the table may have files that nothing refers to. */
  record StoredSweep(int version, String id, String namespace, String table) {}

  private enum Outcome {
    COMMITTED_AS_PREPARED,
    /** A replay may have used other files than the transaction did, so only a sweep can tell. */
    COMMITTED_OTHERWISE,
    FAILED
  }

  CommitLog(Warehouse warehouse, Function<TableName, TableCache> caches) {
    this.warehouse = warehouse;
    this.caches = caches;
  }

  Optional<StoredCommit> find(TableName table) {
    return read(warehouse.records(), table, LedgerStorage.Lock.NONE);
  }

  /**
   * Claims the table at once. The transaction of {@code records} can commit only while the claim
   * lasts.
   */
  StoredCommit claim(
      IcebergTable table,
      String lineage,
      JournalLedgerStorage.Step step,
      JournalLedgerStorage records) {
    TableName name = table.name();
    StoredCommit claim =
        new StoredCommit(
            IcebergJson.VERSION,
            IcebergJson.newId(),
            false,
            name.schema(),
            name.name(),
            table.metadata().uuid(),
            lineage,
            step.runId(),
            step.name(),
            Map.of());
    // A session that has lost its lease or its stream must not stop the session that has it now.
    records.validate();
    JournalLedgerStorage separate = warehouse.records();
    Optional<StoredCommit> earlier = read(separate, name, LedgerStorage.Lock.EXCLUSIVE);
    if (earlier.filter(StoredCommit::decided).isPresent()) {
      throw busy(name);
    }
    separate.put(key(COMMIT, name), IcebergJson.write(claim));
    earlier.ifPresent(stopped -> requestSweep(separate, name));
    separate.commit();
    earlier.ifPresent(stopped -> warehouse.io().deleteFile(editLocation(stopped)));
    if (!read(records, name, LedgerStorage.Lock.EXCLUSIVE).equals(Optional.of(claim))) {
      throw busy(name);
    }
    if (!lookedForOldEdits) {
      deleteOldEdits();
      lookedForOldEdits = true;
    }
    return claim;
  }

  /** Saves the edit. It is decided once {@code records} commits. */
  StoredCommit decide(
      StoredCommit claim,
      TableEdit edit,
      Map<String, String> summary,
      JournalLedgerStorage records) {
    StoredCommit decided =
        new StoredCommit(
            claim.version(),
            claim.id(),
            true,
            claim.namespace(),
            claim.table(),
            claim.uuid(),
            claim.lineage(),
            claim.run(),
            claim.step(),
            summary);
    warehouse.io().write(editLocation(claim), edit::save);
    records.put(key(COMMIT, claim.tableName()), IcebergJson.write(decided));
    return decided;
  }

  /** Gives up a claim, unless it was decided after all. */
  void release(StoredCommit claim) {
    if (remove(claim, true, Optional.empty())) {
      warehouse.io().deleteFile(editLocation(claim));
    }
  }

  /** Completes the table's decided edit, if it has one. */
  void recover(TableName table) {
    find(table).filter(StoredCommit::decided).ifPresent(commit -> complete(commit, null));
  }

  /** Completes the decided edits that match. */
  void recover(Predicate<StoredCommit> wanted) {
    all().stream()
        .filter(commit -> commit.decided() && wanted.test(commit))
        .forEach(commit -> complete(commit, null));
  }

  List<StoredCommit> all() {
    return warehouse.records().list(SCOPE, COMMIT).values().stream()
        .map(text -> IcebergJson.read(text, StoredCommit.class))
        .toList();
  }

  /** {@code prepared} is the edit as its own transaction still has it, or null for a recovery. */
  void complete(StoredCommit commit, @Nullable TableFiles prepared) {
    for (int tries = 1; ; tries++) {
      int done = tries;
      boolean first = tries == 1 && prepared != null;
      // Load the table before the record is checked. No later edit can be in it while the record
      // lasts.
      Optional<TableLineage> lineage =
          TableLineage.find(warehouse, commit.tableName())
              .filter(found -> found.table().metadata().uuid().equals(commit.uuid()));
      Optional<IcebergTable> table = lineage.map(TableLineage::table);
      if (!find(commit.tableName()).equals(Optional.of(commit))) {
        JournalLedgerStorage separate = warehouse.records();
        requestSweep(separate, commit.tableName());
        separate.commit();
        return;
      }
      Outcome outcome =
          table.isEmpty()
              ? Outcome.COMMITTED_OTHERWISE
              : IcebergErrors.call(
                  () ->
                      tryToCommit(
                          commit,
                          lineage.orElseThrow(),
                          first ? prepared : null,
                          done == MAX_TRIES));
      if (outcome != Outcome.FAILED) {
        if (first && table.isPresent()) {
          IcebergErrors.run(
              () -> SnapshotExpiry.run(table.get().with(table.get().operations().current())));
        }
        if (prepared != null && outcome == Outcome.COMMITTED_AS_PREPARED) {
          // No snapshot has a file whose rows were all deleted by the transaction that wrote it.
          prepared.files().stream()
              .filter(file -> file.isAdded() && file.liveRows() == 0)
              .forEach(file -> warehouse.io().deleteFile(file.location()));
        }
        if (remove(
            commit,
            outcome != Outcome.COMMITTED_AS_PREPARED,
            table.map(found -> IcebergErrors.call(found.operations()::current)))) {
          warehouse.io().deleteFile(editLocation(commit));
        }
        if (table.isEmpty() && prepared != null) {
          throw StoreException.permanent(
              commit.tableName() + " was dropped or made again while Rowferry was writing to it.");
        }
        return;
      }
    }
  }

  void requestSweep(JournalLedgerStorage records, TableName table) {
    records.put(
        key(SWEEP, table),
        IcebergJson.write(
            new StoredSweep(
                IcebergJson.VERSION, IcebergJson.newId(), table.schema(), table.name())));
  }

  /** Deletes the table's unused files, if it may have any. */
  void sweep(TableName name) {
    JournalLedgerStorage separate = warehouse.records();
    Optional<String> request = separate.get(key(SWEEP, name), LedgerStorage.Lock.NONE);
    if (request.isPresent()
        && warehouse.find(name).map(table -> OrphanFiles.delete(table, this)).orElse(true)
        && separate.get(key(SWEEP, name), LedgerStorage.Lock.EXCLUSIVE).equals(request)) {
      separate.delete(key(SWEEP, name));
      separate.commit();
    }
  }

  private Outcome tryToCommit(
      StoredCommit commit, TableLineage lineage, @Nullable TableFiles prepared, boolean lastTry) {
    IcebergTable table = lineage.table();
    TableCache cache = caches.apply(table.name());
    SnapshotWriter writer = new SnapshotWriter(lineage, cache, commit.id());
    if (writer.isCommitted()) {
      if (table.operations() instanceof FolderOperations folder) {
        folder.updateHint();
      }
      return Outcome.COMMITTED_OTHERWISE;
    }
    try {
      Optional<TableFiles> current =
          Optional.ofNullable(prepared).filter(edit -> edit.snapshotId() == table.snapshotId());
      TableFiles files = current.orElseGet(() -> replay(commit, table, cache));
      // After a rollback, the table lacks some of what the watermark or the position counts.
      Map<String, String> summary =
          lineage.id().equals(commit.lineage())
              ? commit.summary()
              : Map.of(SnapshotWriter.RUN, commit.run());
      // A compaction takes long and may fail, so it must not stand in the way of a second try.
      writer.commit(files, summary, prepared != null);
      return current.isPresent() ? Outcome.COMMITTED_AS_PREPARED : Outcome.COMMITTED_OTHERWISE;
    } catch (CommitFailedException | CommitStateUnknownException e) {
      if (lastTry) {
        throw e;
      }
      return Outcome.FAILED;
    } catch (StoreException e) {
      // Only the first try compacts, and a file that it cannot rewrite must not stop the edit.
      if (prepared == null || e.kind() == StoreException.Kind.TRANSIENT) {
        throw e;
      }
      return Outcome.FAILED;
    }
  }

  private TableFiles replay(StoredCommit commit, IcebergTable table, TableCache cache) {
    try (TableEdit edit = new TableEdit(cache.currentFiles(table), cache, commit.id())) {
      return warehouse
          .io()
          .at(
              editLocation(commit),
              (storage, path) -> {
                StoredFile file =
                    storage.find(path).orElseThrow(() -> new NoSuchFileException(path));
                try (InputStream in = file.read(0, file.size())) {
                  edit.replay(in);
                }
                return edit.files();
              });
    }
  }

  /** Deletes the record if it is still this one. {@code committed} is the table with its edit. */
  private boolean remove(StoredCommit commit, boolean sweep, Optional<TableMetadata> committed) {
    JournalLedgerStorage separate = warehouse.records();
    boolean same =
        read(separate, commit.tableName(), LedgerStorage.Lock.EXCLUSIVE)
            .equals(Optional.of(commit));
    if (same) {
      separate.delete(key(COMMIT, commit.tableName()));
      committed.ifPresent(table -> TableLineage.record(separate, commit.tableName(), table));
    }
    if (sweep) {
      requestSweep(separate, commit.tableName());
    }
    separate.commit();
    return same;
  }

  /**
   * A process may have died after it deleted a claim and before it deleted the edit. A claim is
   * older than its edit, so the files must be listed before the claims.
   */
  private void deleteOldEdits() {
    Set<String> names = new HashSet<>(warehouse.io().names(warehouse.workFolder()));
    all().forEach(claim -> names.remove(EDIT_PREFIX + claim.id()));
    names.stream()
        .filter(name -> name.matches(EDIT_PREFIX + "\\p{XDigit}+"))
        .forEach(name -> warehouse.io().deleteFile(warehouse.workFolder() + "/" + name));
  }

  private String editLocation(StoredCommit commit) {
    if (!commit.id().matches("\\p{XDigit}+")) {
      throw StoreException.permanent(
          "The ledger has a damaged record for " + commit.tableName() + ".");
    }
    return warehouse.workFolder() + "/" + EDIT_PREFIX + commit.id();
  }

  private static Optional<StoredCommit> read(
      JournalLedgerStorage records, TableName table, LedgerStorage.Lock lock) {
    return records
        .get(key(COMMIT, table), lock)
        .map(text -> IcebergJson.read(text, StoredCommit.class));
  }

  private static LedgerStorage.Key key(String kind, TableName table) {
    return new LedgerStorage.Key(
        SCOPE, kind, IcebergJson.digest(table.schema() + "/" + table.name()));
  }

  private static StoreException busy(TableName table) {
    return StoreException.retryable("Another session is writing to " + table + ".");
  }
}
