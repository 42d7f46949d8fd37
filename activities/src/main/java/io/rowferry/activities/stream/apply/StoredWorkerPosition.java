package io.rowferry.activities.stream.apply;

import static io.rowferry.activities.ledger.LedgerFormat.each;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rowferry.activities.ledger.StoredName;
import io.rowferry.activities.stream.ChangeJson;
import io.rowferry.activities.stream.StoredLogPosition;
import io.rowferry.activities.stream.StreamRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link WorkerPosition} in the ledger. */
record StoredWorkerPosition(
    String owner,
    long next,
    String order,
    long changes,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StoredSourceCheckpoint checkpoint)
    implements StreamRecord {

  static StoredWorkerPosition of(WorkerPosition position) {
    SourceCheckpoint checkpoint = position.checkpoint();
    return new StoredWorkerPosition(
        position.owner(),
        position.next(),
        position.order(),
        position.changes(),
        checkpoint == null ? null : StoredSourceCheckpoint.of(checkpoint));
  }

  WorkerPosition restore() {
    return new WorkerPosition(
        owner, next, order, changes, checkpoint == null ? null : checkpoint.restore());
  }

  record StoredSourceCheckpoint(
      int format,
      StoredLogPosition position,
      long sequence,
      int history,
      List<StoredCount> counted,
      List<StoredCount> ahead) {
    private static final int FORMAT = 1;

    static StoredSourceCheckpoint of(SourceCheckpoint checkpoint) {
      return new StoredSourceCheckpoint(
          FORMAT,
          StoredLogPosition.of(checkpoint.position()),
          checkpoint.sequence(),
          checkpoint.history(),
          each(checkpoint.counted(), StoredCount::of),
          each(checkpoint.ahead(), StoredCount::of));
    }

    SourceCheckpoint restore() {
      ChangeJson.refuseLaterFormat(format, FORMAT);
      return new SourceCheckpoint(
          position.restore(),
          sequence,
          history,
          each(counted, StoredCount::restore),
          each(ahead, StoredCount::restore));
    }
  }

  record StoredCount(StoredName table, long changes) {
    static StoredCount of(SourceCheckpoint.Count count) {
      return new StoredCount(StoredName.of(count.table()), count.changes());
    }

    SourceCheckpoint.Count restore() {
      return new SourceCheckpoint.Count(table.restore(), changes);
    }
  }
}
