package io.rowferry.activities.stream.lifecycle;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.activities.match.TableFinder;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.apply.ReplicatedTable;
import io.rowferry.activities.stream.apply.WorkerPosition;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.stream.DeadLetters;
import io.rowferry.workflows.stream.StreamSteps;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/**
 * The requests that users make about a stream. Any instance can answer from the replica's ledger.
 */
public record StreamCommands(StreamContext context, Transport transport) {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  private static final Duration REPLAY_TIMEOUT = Duration.ofSeconds(90);
  private static final int MAX_LISTED = 200;

  public void forgetTables(List<String> written) {
    TableFinder finder = context.reading(session -> new TableFinder(session.catalog()));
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
    ReplicaLedger.update(context, ledger -> tables.forEach(ledger::forget));
  }

  /** The source comes first, since a slot that is left behind fills its disk. */
  public void forgetStream(boolean startsOver) {
    context.log().drop();
    transport.delete(context);
    if (context.stream().replica() != null && context.writing(sink -> sink.records().exist())) {
      ReplicaLedger.update(
          context,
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
      ReplicaLedger.update(context, ReplicaLedger::requestReplay);
      await(
          REPLAY_TIMEOUT,
          ledger -> !ledger.isReplayPending(),
          "The stream is busy, and has not replayed its dead letters yet. It will do so later.");
    }
    List<ReplicaLedger.DeadLetter> deadLetters =
        ReplicaLedger.read(context, ReplicaLedger::deadLetters);
    return new DeadLetters(
        transport.deadLetterTopic(context).orElse(null),
        deadLetters.size(),
        deadLetters.stream()
            .limit(MAX_LISTED)
            .map(
                entry ->
                    new DeadLetters.Entry(
                        entry.offset(), entry.table().toString(), entry.row(), entry.cause()))
            .toList());
  }

  public StreamSteps.CaughtUp catchUp(Duration timeout) {
    SourceLog log = context.log();
    String position = log.present();
    await(
        timeout,
        ledger ->
            !ledger.positions().isEmpty()
                && ledger.positions().stream()
                    .allMatch(reached -> reached.order().compareTo(position) >= 0),
        "The replica has not reached the source's position, "
            + log.show(position)
            + ", within "
            + timeout.toSeconds()
            + " seconds. See the stream's status, and ask again.");
    // This includes the tables that have not joined the stream, so they show as differences.
    List<TableName> selected = LoadJobs.selected(context);
    ObjectNode job = LoadJobs.of(context, selected);
    return context.writing(
        sink -> {
          ReplicaLedger ledger = new ReplicaLedger(sink, context.stream().name());
          List<ReplicatedTable> followed =
              ledger.tables().stream().filter(table -> selected.contains(table.name())).toList();
          CutoverPreparation preparation = new CutoverPreparation(context, log, sink, followed);
          List<String> unmoved = preparation.moveSequences();
          return new StreamSteps.CaughtUp(
              log.show(position),
              ledger.positions().stream().mapToLong(WorkerPosition::changes).sum(),
              ledger.deadLetters().size(),
              job,
              preparation.missingDefaults().stream().limit(MAX_LISTED).toList(),
              unmoved.stream().limit(MAX_LISTED).toList());
        });
  }

  private void await(Duration timeout, Predicate<ReplicaLedger> done, String otherwise) {
    Instant end = Instant.now().plus(timeout);
    while (!ReplicaLedger.read(context, done::test)) {
      if (Instant.now().isAfter(end)) {
        throw StoreException.permanent(otherwise);
      }
      context.attempt().pause(POLL_INTERVAL);
    }
  }
}
