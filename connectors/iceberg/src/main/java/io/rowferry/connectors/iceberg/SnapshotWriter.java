package io.rowferry.connectors.iceberg;

import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.RowDelta;

/**
 * Turns an edit into one commit of its table. The commit fails if the table has changed meanwhile.
 */
record SnapshotWriter(TableLineage lineage, TableCache cache, String id) {
  /** In a snapshot's summary, it marks the snapshot as Rowferry's own. */
  static final String COMMIT = "rowferry.commit";

  /** In a snapshot's summary, the id of the run or the name of the stream. */
  static final String RUN = "rowferry.run";

  private static final int MAX_DELETE_FILES = 4;

  /** Whether this commit is the last that its ledger has made to the table. */
  boolean isCommitted() {
    return id.equals(lineage.table().metadata().properties().get(lastCommitProperty()));
  }

  /** {@code files} must be based on the table's current snapshot. */
  void commit(TableFiles files, Map<String, String> summary, boolean compact) {
    IcebergTable table = lineage.table();
    table.checkWritable();
    DraftOperations draft = new DraftOperations(table, id);
    BaseTable library = table.through(draft);
    RowDelta delta = library.newRowDelta();
    if (table.snapshotId() != -1) {
      delta.validateFromSnapshot(table.snapshotId());
    }
    files.cleared().forEach(file -> remove(delta, file));
    files.files().forEach(file -> record(delta, file));
    summary.forEach(delta::set);
    delta.set(COMMIT, id).commit();
    if (compact) {
      new Compaction(table.with(draft.current()), cache, id).run(library, files, summary);
    }
    lineage
        .extend(library.updateProperties(), draft.current().currentSnapshot())
        .set(lastCommitProperty(), id)
        .commit();
    table.operations().commit(table.metadata(), draft.current());
  }

  private void record(RowDelta delta, LiveFile file) {
    boolean hasDeletes = !file.newlyDeleted().isEmpty();
    if (hasDeletes && file.liveRows() == 0) {
      if (!file.isAdded()) {
        remove(delta, file);
      }
      return;
    }
    if (file.isAdded()) {
      delta.addRows(file.data());
    }
    if (hasDeletes) {
      boolean joins = file.ownDeleteFiles().size() >= MAX_DELETE_FILES;
      delta.addDeletes(
          cache
              .deletes()
              .write(
                  lineage.table(),
                  id,
                  file.data(),
                  joins ? file.allDeleted() : file.newlyDeleted()));
      if (joins) {
        file.ownDeleteFiles().forEach(delta::removeDeletes);
      }
    }
  }

  private static void remove(RowDelta delta, LiveFile file) {
    delta.removeRows(file.data());
    file.ownDeleteFiles().forEach(delta::removeDeletes);
  }

  private String lastCommitProperty() {
    return lineage.table().filePrefix() + "commit";
  }
}
