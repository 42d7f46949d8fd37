package io.rowferry.cdc.replica;

import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.watch.StreamMonitor;
import io.rowferry.connectors.StoreException;
import java.time.Duration;

/**
 * The ordered topic has no retention, so that it outlasts any outage. What the replica has is
 * deleted here.
 */
public record Trimmer(StreamTopics topics, StreamMonitor gauges) {
  /** A replica that fails over may go back a little. */
  private static final Duration MARGIN = Duration.ofMinutes(10);

  /** Until the site's attempt is cancelled. */
  public void run(StreamContext site) {
    while (true) {
      try {
        trim(site, MARGIN);
      } catch (StoreException e) {
        // The lanes report an outage.
        if (e.kind() != StoreException.Kind.TRANSIENT) {
          gauges.warn(
              "Applied changes cannot be deleted from " + topics.ordered() + ": " + e.reason());
        }
        site.attempt().pause(MARGIN);
      }
    }
  }

  /** Deletes what has been applied by now, once the margin has passed. */
  public void trim(StreamContext site, Duration margin) {
    long needed =
        site.writing(
            sink ->
                new ReplicaLedger(sink, site.stream().name())
                    .places().stream()
                        .mapToLong(place -> ApplyWorker.offset(place.next()))
                        .min()
                        .orElse(0));
    site.attempt().pause(margin);
    topics.trimOrdered(needed);
  }
}
