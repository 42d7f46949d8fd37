package io.rowferry.cdc.replica;

import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.cdc.kafka.TopicReader;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.watch.StreamMonitor;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import java.time.Duration;

/**
 * Applies the changes of a share of the tables, in the source's order. Each of the replica's
 * transactions holds whole ones of the source, and the lane's new place.
 */
public final class ApplyWorker {
  private static final int ENTRY_BITS = 20;

  final int number;
  final int lanes;
  final String owner;
  final StreamTopics topics;
  final StreamMonitor gauges;

  public ApplyWorker(
      int number, int lanes, String owner, StreamTopics topics, StreamMonitor gauges) {
    this.number = number;
    this.lanes = lanes;
    this.owner = owner;
    this.topics = topics;
    this.gauges = gauges;
  }

  /** Numbers the entries of the ordered topic. No page has a million. */
  static long entry(long offset, int index) {
    return offset << ENTRY_BITS | index;
  }

  static long offset(long entry) {
    return entry >> ENTRY_BITS;
  }

  String part() {
    return "lane " + number;
  }

  /** Applies until the site's attempt is cancelled. Outages are waited out. */
  public void run(StreamContext site) {
    Refusals refusals = new Refusals();
    gauges.waitingOut(
        part(),
        site,
        () -> {
          try (TopicReader pages = topics.cluster().reader(topics.ordered())) {
            while (true) {
              Duration pause = site.writing(sink -> pass(site, sink, pages, refusals));
              site.attempt().pause(pause);
            }
          }
        });
  }

  /** Goes on until the replica refuses something, and says how long to wait then. */
  private Duration pass(
      StreamContext site, SinkSession sink, TopicReader pages, Refusals refusals) {
    try (ApplySession pass = new ApplySession(this, site, sink, refusals)) {
      try {
        pass.apply(pages);
        return Duration.ZERO;
      } catch (StoreException e) {
        if (e.kind() != StoreException.Kind.BAD_ROW) {
          throw e;
        }
        // Right after a load, a row may clash with another's later state, and its next change mends
        // that.
        int retries = pass.isCatchingUp() ? 0 : site.replica().retries();
        if (refusals.failedAt(pass.current(), retries)) {
          return Duration.ZERO;
        }
        gauges.waiting(
            part(),
            "A change is refused (try "
                + refusals.tries()
                + " of "
                + (retries + 1)
                + "). "
                + TableWriter.cause(e));
        return Duration.ofMillis(site.replica().retryPauseMillis());
      }
    }
  }
}
