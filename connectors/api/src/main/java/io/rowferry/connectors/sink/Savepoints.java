package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;

/**
 * Undoes a failed write alone. A sink needs this, and {@link RowDeletion}, to reject single rows.
 */
public interface Savepoints extends Capability {
  /** Runs the work. If it throws, only its own writes are undone. */
  void undoOnFailure(Runnable work);

  /** Runs the work under a savepoint if the sink has them, and otherwise without one. */
  static void ifSupported(SinkSession sink, Runnable work) {
    sink.find(Savepoints.class).ifPresentOrElse(savepoints -> savepoints.undoOnFailure(work), work);
  }
}
