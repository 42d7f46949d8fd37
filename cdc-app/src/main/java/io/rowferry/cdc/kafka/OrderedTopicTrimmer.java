package io.rowferry.cdc.kafka;

import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.connectors.StoreException;
import java.time.Duration;

/**
 * Deletes from the ordered topic what the replica has applied. The topic has no retention limit, so
 * that it outlasts any outage.
 */
public record OrderedTopicTrimmer(StreamTopics topics, StreamMonitor monitor) {
  /** A replica that fails over may go back a little. */
  private static final Duration MARGIN = Duration.ofMinutes(10);

  /** Runs until the attempt is cancelled. */
  public void run(StreamContext context) {
    while (true) {
      try {
        trim(context, MARGIN);
      } catch (StoreException e) {
        // The workers report an outage.
        if (e.kind() != StoreException.Kind.TRANSIENT) {
          monitor.warn(
              "Applied changes cannot be deleted from " + topics.ordered() + ": " + e.reason());
        }
        context.attempt().pause(MARGIN);
      }
    }
  }

  /** Deletes what has been applied by now, once the margin has passed. */
  public void trim(StreamContext context, Duration margin) {
    long needed =
        ReplicaLedger.read(context, ReplicaLedger::positions).stream()
            .mapToLong(position -> KafkaFeed.offset(position.next()))
            .min()
            .orElse(0);
    context.attempt().pause(margin);
    topics.trimOrdered(needed);
  }
}
