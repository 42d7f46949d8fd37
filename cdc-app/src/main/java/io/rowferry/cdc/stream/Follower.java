package io.rowferry.cdc.stream;

import io.rowferry.activities.step.Failures;
import io.rowferry.cdc.bridge.Bridge;
import io.rowferry.cdc.kafka.Topics;
import io.rowferry.cdc.log.Site;
import io.rowferry.cdc.log.Snapshot;
import io.rowferry.cdc.replica.Lane;
import io.rowferry.cdc.replica.Reload;
import io.rowferry.cdc.replica.ReplicaLedger;
import io.rowferry.cdc.replica.Trimmer;
import io.rowferry.cdc.watch.Crew;
import io.rowferry.cdc.watch.Gauges;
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
public final class Follower {
  private static final Logger log = LoggerFactory.getLogger(Follower.class);

  private final Topics topics;
  private final Loader loader;
  private final Gauges gauges;
  private final String run;

  /** The patterns are matched anew for each {@code run}. */
  public Follower(Topics topics, Loader loader, Gauges gauges, String run) {
    this.topics = topics;
    this.loader = loader;
    this.gauges = gauges;
    this.run = run;
  }

  /** Ends only by throwing: when the site's attempt is cancelled, or the user must act. */
  public void follow(Site site) {
    while (true) {
      try {
        gauges.waitingOut("start", site, () -> session(site));
      } catch (Reload reload) {
        gauges.reloadPending();
        log.info("Stream {} starts anew, because {}", site.stream().name(), reload.getMessage());
      }
    }
  }

  private void session(Site site) {
    Enrolment.Enrolled enrolled = new Enrolment(site, topics, run, gauges).enrol();
    gauges.recovered("start");
    Deque<Snapshot> origin = new ArrayDeque<>(enrolled.origin().stream().toList());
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
    List<Consumer<Site>> parts = new ArrayList<>();
    parts.add(own -> gauges.waitingOut(Bridge.PART, own, () -> bridge.run(own)));
    parts.add(own -> watchPatterns(own, enrolled));
    if (site.stream().replica() != null) {
      parts.add(own -> replicate(own, enrolled, origin, reading));
    }
    try {
      Crew.run(site, parts);
    } finally {
      enrolled.origin().ifPresent(Snapshot::close);
    }
  }

  private void replicate(
      Site site,
      Enrolment.Enrolled enrolled,
      Deque<Snapshot> origin,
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
          Optional<Snapshot> first = Optional.ofNullable(origin.poll());
          try {
            gauges.settlingAt(
                new FirstLoad(site, loader, gauges).run(enrolled.roll(), first), lanes.get());
          } finally {
            first.ifPresent(Snapshot::close);
          }
        });
    gauges.streaming();
    List<Consumer<Site>> parts = new ArrayList<>();
    IntStream.range(0, lanes.get())
        .forEach(number -> parts.add(new Lane(number, lanes.get(), owner, topics, gauges)::run));
    parts.add(new Trimmer(topics, gauges)::run);
    Crew.run(site, parts);
  }

  private int claim(Site site, Enrolment.Enrolled enrolled, String owner) {
    site.stores().sink(site.replica()).create();
    return site.writing(
        sink -> {
          Failures.doAt(
              "The replica needs the table rowferry_ledger in the account's default schema",
              sink.records()::create);
          int lanes = Math.min(site.replica().concurrency(), sink.mostWriters());
          new ReplicaLedger(sink, site.stream().name())
              .claim(enrolled.roll().life(), owner, lanes, enrolled.end());
          sink.commit();
          return lanes;
        });
  }

  private void watchPatterns(Site site, Enrolment.Enrolled enrolled) {
    Enrolment enrolment = new Enrolment(site, topics, run, gauges);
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
