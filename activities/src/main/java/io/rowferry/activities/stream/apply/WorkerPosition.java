package io.rowferry.activities.stream.apply;

import org.jspecify.annotations.Nullable;

/**
 * How far an {@link ApplyWorker} has come. It is stored in the replica together with the rows.
 *
 * @param owner the instance of the stream that may update it
 * @param next the {@link ChangeFeed}'s number for the first entry that has not been applied
 * @param order the position in the source's log that the worker has reached
 * @param changes the total number of changes that the worker has received
 * @param checkpoint null with Kafka, which stores the source's position itself
 */
public record WorkerPosition(
    String owner, long next, String order, long changes, @Nullable SourceCheckpoint checkpoint) {

  WorkerPosition ownedBy(String newOwner) {
    return new WorkerPosition(newOwner, next, order, changes, checkpoint);
  }

  /** Leaves out the checkpoint, whose numbers may have other Java types once they are read back. */
  boolean isAt(WorkerPosition other) {
    return next == other.next && changes == other.changes && order.equals(other.order);
  }
}
