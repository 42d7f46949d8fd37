package io.rowferry.cdc.stream;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.activities.match.TableFinder;
import io.rowferry.cdc.bridge.SourceLogs;
import io.rowferry.cdc.kafka.KafkaCluster;
import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.replica.Readiness;
import io.rowferry.cdc.replica.ReplicaLedger;
import io.rowferry.cdc.replica.ReplicatedTable;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.stream.DeadLetters;
import io.rowferry.workflows.stream.StreamSteps;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** What is asked about a stream from outside. Any instance can answer, by the replica's ledger. */
public record StreamCommands(StreamContext site, KafkaCluster usual) {
  private static final Duration GLANCE = Duration.ofMillis(100);
  private static final Duration LONGEST_REPLAY = Duration.ofSeconds(90);
  private static final int MOST_LISTED = 200;

  public StreamTopics topics() {
    return new StreamTopics(usual.of(site), site.stream().prefix());
  }

  public void forgetTables(List<String> written) {
    TableFinder finder = site.reading(session -> new TableFinder(session.catalog()));
    List<TableName> tables =
        written.stream()
            .map(
                name ->
                    finder
                        .find(name)
                        .orElseThrow(
                            () ->
                                StoreException.permanent("The source has no table " + name + ".")))
            .toList();
    writing(ledger -> tables.forEach(ledger::forget));
  }

  /** The source comes first, since a slot that is left behind fills its disk. */
  public void forgetStream(boolean startsOver) {
    SourceLogs.of(site).drop();
    topics().deleteOwn();
    if (site.stream().replica() != null && site.writing(sink -> sink.records().exist())) {
      writing(
          ledger -> {
            ledger.forgetAll();
            if (!startsOver) {
              ledger.releaseUnfollowed();
            }
          });
    }
  }

  public DeadLetters deadLetters(boolean replay) {
    if (replay) {
      writing(ReplicaLedger::requestReplay);
      await(
          LONGEST_REPLAY,
          ledger -> !ledger.isReplayPending(),
          "The stream has not come to its dead letters yet; it will when it is free.");
    }
    List<ReplicaLedger.Letter> letters = reading(ReplicaLedger::letters);
    return new DeadLetters(
        topics().deadLetters(),
        letters.size(),
        letters.stream()
            .limit(MOST_LISTED)
            .map(
                letter ->
                    new DeadLetters.Letter(
                        letter.offset(), letter.table().toString(), letter.row(), letter.cause()))
            .toList());
  }

  public StreamSteps.CaughtUp catchUp(Duration patience) {
    SourceLog log = SourceLogs.of(site);
    String position = log.present();
    await(
        patience,
        ledger ->
            !ledger.places().isEmpty()
                && ledger.places().stream()
                    .allMatch(place -> place.order().compareTo(position) >= 0),
        "The replica has not reached the source's position, "
            + log.show(position)
            + ", within "
            + patience.toSeconds()
            + " seconds. See the stream's status, and ask again.");
    // All that the patterns select, so that a table which has not joined the stream shows as a
    // difference.
    List<TableName> selected = LoadJobs.selected(site);
    ObjectNode job = LoadJobs.of(site, selected);
    return site.writing(
        sink -> {
          ReplicaLedger ledger = new ReplicaLedger(sink, site.stream().name());
          List<ReplicatedTable> followed =
              ledger.tables().stream().filter(table -> selected.contains(table.name())).toList();
          Readiness readiness = new Readiness(site, log, sink, followed);
          List<String> unmoved = readiness.moveSequences();
          return new StreamSteps.CaughtUp(
              log.show(position),
              ledger.places().stream().mapToLong(ReplicaLedger.Place::changes).sum(),
              ledger.letters().size(),
              job,
              readiness.missingDefaults().stream().limit(MOST_LISTED).toList(),
              unmoved.stream().limit(MOST_LISTED).toList());
        });
  }

  private void await(Duration patience, Predicate<ReplicaLedger> done, String otherwise) {
    Instant end = Instant.now().plus(patience);
    while (!reading(done::test)) {
      if (Instant.now().isAfter(end)) {
        throw StoreException.permanent(otherwise);
      }
      site.attempt().pause(GLANCE);
    }
  }

  private <T> T reading(Function<ReplicaLedger, T> work) {
    return site.writing(sink -> work.apply(new ReplicaLedger(sink, site.stream().name())));
  }

  private void writing(Consumer<ReplicaLedger> work) {
    site.writing(
        sink -> {
          sink.records().create();
          work.accept(new ReplicaLedger(sink, site.stream().name()));
          sink.commit();
          return true;
        });
  }
}
