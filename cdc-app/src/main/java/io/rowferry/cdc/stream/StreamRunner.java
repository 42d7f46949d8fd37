package io.rowferry.cdc.stream;

import io.rowferry.activities.step.StepFailures;
import io.rowferry.cdc.bridge.Bridge;
import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.replica.ApplyWorker;
import io.rowferry.cdc.replica.Reload;
import io.rowferry.cdc.replica.ReplicaLedger;
import io.rowferry.cdc.replica.Trimmer;
import io.rowferry.cdc.watch.StreamMonitor;
import io.rowferry.cdc.watch.TaskGroup;
import io.rowferry.connectors.change.LogSnapshot;
import io.rowferry.connectors.table.TableName;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one stream: the bridge, and beside it the first load and then the replica's lanes. */
public final class StreamRunner {
  private static final Logger log = LoggerFactory.getLogger(StreamRunner.class);

  private final StreamTopics topics;
  private final TableLoader loader;
  private final StreamMonitor gauges;
  private final String run;

  /** The patterns are matched anew for each {@code run}. */
  public StreamRunner(StreamTopics topics, TableLoader loader, StreamMonitor gauges, String run) {
    this.topics = topics;
    this.loader = loader;
    this.gauges = gauges;
    this.run = run;
  }

  /** Ends only by throwing: when the site's attempt is cancelled, or the user must act. */
  public void follow(StreamContext site) {
    while (true) {
      try {
        gauges.waitingOut("start", site, () -> session(site));
      } catch (Reload reload) {
        gauges.reloadPending();
        log.info("Stream {} starts anew, because {}", site.stream().name(), reload.getMessage());
      }
    }
  }

  private void session(StreamContext site) {
    StreamInitializer.Enrolled enrolled = new StreamInitializer(site, topics, run, gauges).enrol();
    gauges.recovered("start");
    Deque<LogSnapshot> origin = new ArrayDeque<>(enrolled.origin().stream().toList());
    CompletableFuture<Boolean> reading = new CompletableFuture<>();
    Bridge bridge =
        new Bridge(
            topics,
            gauges,
            Bridge.USUAL_TRANSACTION,
            checkpoint -> {
              if (reading.complete(true) && site.stream().replica() == null) {
                gauges.streaming();
              }
            });
    List<Consumer<StreamContext>> parts = new ArrayList<>();
    parts.add(own -> gauges.waitingOut(Bridge.PART, own, () -> bridge.run(own)));
    parts.add(own -> watchPatterns(own, enrolled));
    if (site.stream().replica() != null) {
      parts.add(own -> replicate(own, enrolled, origin, reading));
    }
    try {
      TaskGroup.run(site, parts);
    } finally {
      enrolled.origin().ifPresent(LogSnapshot::close);
    }
  }

  private void replicate(
      StreamContext site,
      StreamInitializer.Enrolled enrolled,
      Deque<LogSnapshot> origin,
      CompletableFuture<Boolean> reading) {
    String owner = UUID.randomUUID().toString();
    AtomicInteger lanes = new AtomicInteger();
    gauges.waitingOut(
        "load",
        site,
        () -> {
          lanes.set(claim(site, enrolled, owner));
          // A load must not begin before the place from which the log is read.
          while (origin.isEmpty() && !reading.isDone()) {
            site.attempt().pause(Duration.ofMillis(20));
          }
          Optional<LogSnapshot> first = Optional.ofNullable(origin.poll());
          try {
            gauges.settlingAt(
                new InitialLoad(site, loader, gauges).run(enrolled.roll(), first), lanes.get());
          } finally {
            first.ifPresent(LogSnapshot::close);
          }
        });
    gauges.streaming();
    List<Consumer<StreamContext>> parts = new ArrayList<>();
    IntStream.range(0, lanes.get())
        .forEach(
            number -> parts.add(new ApplyWorker(number, lanes.get(), owner, topics, gauges)::run));
    parts.add(new Trimmer(topics, gauges)::run);
    TaskGroup.run(site, parts);
  }

  private int claim(StreamContext site, StreamInitializer.Enrolled enrolled, String owner) {
    site.stores().sink(site.replica()).create();
    return site.writing(
        sink -> {
          StepFailures.doAt(
              "The replica needs the table rowferry_ledger in the account's default schema",
              sink.records()::create);
          int lanes = Math.min(site.replica().concurrency(), sink.maxWriters());
          new ReplicaLedger(sink, site.stream().name())
              .claim(enrolled.roll().life(), owner, lanes, enrolled.end());
          sink.commit();
          return lanes;
        });
  }

  private void watchPatterns(StreamContext site, StreamInitializer.Enrolled enrolled) {
    StreamInitializer enrolment = new StreamInitializer(site, topics, run, gauges);
    gauges.waitingOut(
        "patterns",
        site,
        () -> {
          while (true) {
            site.attempt().pause(Duration.ofSeconds(4L * site.stream().heartbeatSeconds()));
            List<TableName> newcomers =
                new ArrayList<>(enrolment.newcomers(enrolled.roll().names()));
            newcomers.addAll(enrolment.revived(enrolled));
            gauges.recovered("patterns");
            if (!newcomers.isEmpty()) {
              gauges.reloadPending();
              throw new Reload("there is a new table, " + newcomers.get(0));
            }
            List<TableName> attached = enrolment.attached(enrolled.roll().names());
            if (!attached.isEmpty()) {
              throw new Reload(attached.get(0) + " has become a partition");
            }
          }
        });
  }
}
