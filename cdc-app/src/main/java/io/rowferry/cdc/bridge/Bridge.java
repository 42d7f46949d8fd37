package io.rowferry.cdc.bridge;

import io.rowferry.activities.stream.CapturedTables;
import io.rowferry.activities.stream.StatementPolicy;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.activities.stream.TaskGroup;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.cdc.log.DirectTap;
import io.rowferry.cdc.log.Feed;
import io.rowferry.cdc.log.Outlet;
import io.rowferry.cdc.log.Tap;
import io.rowferry.cdc.log.TappedLog;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.change.SourceLog;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.Producer;

/** One reading of a source's log, from where Kafka says that the last one ended. */
public final class Bridge {
  /** The name under which it says what it waits for. */
  public static final String PART = "bridge";

  /** Longer Kafka transactions are faster, and keep their changes from the replica for longer. */
  public static final Duration USUAL_TRANSACTION = Duration.ofMillis(200);

  private static final Duration TICK = Duration.ofMillis(10);

  private final StreamTopics topics;
  private final StreamMonitor gauges;
  private final Duration longestTransaction;
  private final Consumer<StoredState.Checkpoint> stored;

  /** {@code stored} is told of each checkpoint once Kafka has it. */
  public Bridge(
      StreamTopics topics,
      StreamMonitor gauges,
      Duration longestTransaction,
      Consumer<StoredState.Checkpoint> stored) {
    this.topics = topics;
    this.gauges = gauges;
    this.longestTransaction = longestTransaction;
    this.stored = stored;
  }

  /** Reads until the site's attempt is cancelled, or something fails. */
  public void run(StreamContext site) {
    Producer<byte[], byte[]> producer = topics.cluster().producer(topics.transactionalId());
    try {
      StoredState state = StoredState.read(topics);
      CapturedTables roll = state.tables();
      if (roll == null) {
        throw LogPosition.lost("the topic " + topics.state() + " is empty");
      }
      SourceLog log = site.log();
      LogPosition start = state.position();
      log.establish(roll.names(), start).ifPresent(LogSnapshot::close);
      Outlet outlet = new Outlet();
      Tap tap = ((TappedLog) log).tap(roll.names(), start, outlet);
      Outbox outbox = new Outbox(producer, topics, site.stream().kafka());
      StatementPolicy policy = new StatementPolicy(site.stream().schemaChanges());
      ChangePublisher publisher =
          new ChangePublisher(
              site.stream(),
              outbox,
              new PartitionGuard(log, policy, state, outbox, gauges),
              state,
              tap,
              gauges,
              longestTransaction,
              stored);
      if (tap instanceof DirectTap direct) {
        StoredState.Checkpoint checkpoint = state.checkpoint();
        boolean partly = checkpoint != null && !checkpoint.beyond().isEmpty();
        TaskGroup.run(
            site,
            List.of(
                own ->
                    direct.read(
                        io.rowferry.cdc.log.StreamContext.of(own), partly, publisher::publish),
                own -> commit(own, () -> {}, publisher),
                own -> beat(own, tap, publisher)));
        return;
      }
      try (Feed feed =
          new Feed(site.stream(), tap, outlet, start, state.history(), publisher::publish)) {
        TaskGroup.run(
            site,
            List.of(
                own -> commit(own, feed::throwIfFailed, publisher),
                own -> beat(own, tap, publisher)));
      }
    } finally {
      producer.close(Duration.ZERO);
    }
  }

  private static void commit(
      StreamContext site, Runnable throwIfFailed, ChangePublisher publisher) {
    while (true) {
      throwIfFailed.run();
      publisher.commitIfDue();
      site.attempt().pause(TICK);
    }
  }

  /** Also what notices that the source is shutting down, which waits for its readers to leave. */
  private void beat(StreamContext site, Tap tap, ChangePublisher publisher) {
    while (true) {
      tap.beat(publisher::notice);
      gauges.retained(site.log().retainedBytes());
      site.attempt().pause(Duration.ofSeconds(site.stream().heartbeatSeconds()));
    }
  }
}
