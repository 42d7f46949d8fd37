package io.rowferry.activities.stream.lifecycle;

import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.connectors.change.CheckFindings;
import java.util.Optional;

/** Carries a stream's changes from the log reader to the applier, and stores the stream's state. */
public interface Transport {

  /** Checks that the transport works. For a new stream, state under its name is a problem. */
  void check(StreamContext context, boolean isNew, CheckFindings findings);

  /**
   * Takes the stream over from any earlier instance, and reads its state.
   *
   * @param owner identifies this instance of the stream
   */
  TransportSession open(StreamContext context, StreamMonitor monitor, String owner);

  /** The topic in which users find the dead letters, if they are in one. */
  default Optional<String> deadLetterTopic(StreamContext context) {
    return Optional.empty();
  }

  /** Deletes what the transport stores outside the replica's ledger. */
  default void delete(StreamContext context) {}
}
