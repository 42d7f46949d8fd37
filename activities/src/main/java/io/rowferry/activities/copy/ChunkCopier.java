package io.rowferry.activities.copy;

import io.rowferry.activities.ledger.ChunkAttempts;
import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.Progress;
import io.rowferry.activities.ledger.SnapshotNote;
import io.rowferry.activities.ledger.TableMarks;
import io.rowferry.activities.lifecycle.Auditor;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Failures;
import io.rowferry.activities.step.Stores;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.Rewriting;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.Tally;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A chunk's rows and its record commit together. A second attempt ends the first one's session, and
 * then either finds the record or finds nothing of the first.
 */
public final class ChunkCopier {
  private static final Duration SNAPSHOT_GLANCE = Duration.ofMillis(25);
  private static final int SNAPSHOT_GLANCES = 2400;

  private final Run run;
  private final Stores stores;
  private final Attempt attempt;

  public ChunkCopier(Run run, Stores stores, Attempt attempt) {
    this.run = run;
    this.stores = stores;
    this.attempt = attempt;
  }

  public Tally copy(int taskNumber) {
    Map<Task.Chunk, TablePlan> chunks =
        writing(sink -> chunksOf(new Ledger(sink, run.id()), taskNumber));
    Tally tally = Tally.NONE;
    for (Map.Entry<Task.Chunk, TablePlan> planned : chunks.entrySet()) {
      Task.Chunk chunk = planned.getKey();
      TablePlan table = planned.getValue();
      Ledger.Copied copied = Failures.at("Table " + table.sink(), () -> copy(table, chunk));
      tally = tally.plus(new Progress(table, Map.of(chunk.number(), copied)).tally());
    }
    return tally;
  }

  private static Map<Task.Chunk, TablePlan> chunksOf(Ledger ledger, int taskNumber) {
    Task task =
        ledger.tasks(taskNumber, taskNumber + 1).values().stream()
            .findFirst()
            .orElseThrow(Leases::lost);
    Map<Task.Chunk, TablePlan> chunks = new LinkedHashMap<>();
    task.chunks().forEach(chunk -> chunks.put(chunk, ledger.table(chunk.table())));
    return chunks;
  }

  /** A bulk loader does not say which row it refuses; a second, careful try finds it. */
  private Ledger.Copied copy(TablePlan table, Task.Chunk chunk) {
    TablePlan.Load load = table.loadOf(chunk.number());
    if (run.job().maxRejects() == 0 || load.passThrough()) {
      long rows = attempt.rows();
      long bytes = attempt.bytes();
      try {
        return writing(sink -> commit(sink, table, chunk, false));
      } catch (StoreException e) {
        if (e.kind() != StoreException.Kind.BAD_ROW
            || load.storage() == Table.Storage.NO_TRANSACTIONS
            || !writing(sink -> sink.abilities().contains(Ability.REJECTS))) {
          throw e;
        }
        attempt.advance(rows - attempt.rows(), bytes - attempt.bytes());
      }
    }
    return writing(sink -> commit(sink, table, chunk, true));
  }

  private Ledger.Copied commit(
      SinkSession sink, TablePlan table, Task.Chunk chunk, boolean careful) {
    Ledger ledger = new Ledger(sink, run.id());
    Leases leases = new Leases(sink, run.id());
    long epoch = leases.epoch(table);
    Optional<Ledger.Copied> earlier = find(ledger, chunk);
    if (earlier.isPresent()) {
      return earlier.get();
    }
    boolean undoable = table.loadOf(chunk.number()).storage() != Table.Storage.NO_TRANSACTIONS;
    // The source is done with before the commit: in SQLite, a reader of the same file would block
    // it.
    Optional<Ledger.Copied> written =
        stores.reading(
            run.job().source(),
            attempt,
            source -> {
              String snapshot = joinSnapshot(source, sink, table);
              sink.locks().enter(run.id(), "chunk " + chunk.number());
              if (find(ledger, chunk).isPresent()) {
                return Optional.empty();
              }
              if ((!undoable || !sink.records().commitWithRows())
                  && ledger.isInDoubt(chunk.number())) {
                new Auditor(run, sink).restart(table);
                sink.commit();
                return Optional.empty();
              }
              if (!undoable) {
                doubt(chunk);
              }
              if (sink.rewriting().isPresent() && !beginRewriting(sink, table, chunk, epoch)) {
                return Optional.empty();
              }
              if (run.job().source().logMarks().contains(table.source())) {
                markLog(source, sink, table, chunk);
              }
              return Optional.of(
                  new Transfer(run, stores.hashKey(run.job()), attempt, table, chunk)
                      .run(source, sink, careful, snapshot));
            });
    if (written.isEmpty()) {
      return find(ledger, chunk)
          .orElseThrow(() -> StoreException.passing("The table was started over."));
    }
    if (!sink.records().commitWithRows()) {
      doubt(chunk);
    }
    if (leases.fence(table) != epoch) {
      throw StoreException.passing("The table was started over.");
    }
    ledger.record(chunk.number(), written.get());
    if (sink.rewriting().isPresent()) {
      new ChunkAttempts(sink, run.id()).finish(chunk.number());
    }
    if (written.get().rejected() > 0) {
      ledger.takeTurn();
      Rejects.checkLimit(
          ledger.chunks(0, Integer.MAX_VALUE).values().stream()
              .mapToLong(Ledger.Copied::rejected)
              .sum(),
          run.job(),
          "");
    }
    // A crash that undoes this undoes the record too, and the audit has the chunk copied again.
    sink.commitLazily();
    return written.get();
  }

  private void markLog(SourceSession source, SinkSession sink, TablePlan table, Task.Chunk chunk) {
    if (source.logMarks().isEmpty() || !chunk.bounds().equals(ChunkPlan.EVERYTHING)) {
      throw StoreException.permanent(
          "source.logMarks needs a MySQL or MariaDB source, and the table as one chunk.");
    }
    String mark =
        stores.reading(
            run.job().source(),
            attempt,
            other -> {
              String position =
                  other.logMarks().orElseThrow().hold(table.rows().mapping().selection().table());
              source.logMarks().orElseThrow().beginView();
              return position;
            });
    new TableMarks(sink).markLog(table.sink(), mark);
  }

  /** False if the chunk is not this attempt's to write after all. */
  private boolean beginRewriting(SinkSession sink, TablePlan table, Task.Chunk chunk, long epoch) {
    Optional<Rewriting.Turn> turn =
        new ChunkAttempts(sink, run.id()).begin(table, chunk.number(), epoch);
    TableName target = table.loadOf(chunk.number()).target();
    List<TableName> written =
        run.job().maxRejects() > 0 ? List.of(target, Rejects.name(sink)) : List.of(target);
    turn.ifPresent(taken -> sink.rewriting().orElseThrow().begin(taken, written));
    return turn.isPresent();
  }

  /** Where rows can stay without their record, a retry that finds this starts the table over. */
  private void doubt(Task.Chunk chunk) {
    writing(
        other -> {
          new Ledger(other, run.id()).doubt(chunk.number());
          other.commit();
          return true;
        });
  }

  /** Waits for the holder, which may be starting or moving to another worker. */
  private String joinSnapshot(SourceSession source, SinkSession sink, TablePlan table) {
    String handed = run.job().source().snapshot();
    if (handed != null) {
      SnapshotNote.joinHanded(source, handed);
      return handed;
    }
    for (int glance = 0; glance < SNAPSHOT_GLANCES; glance++) {
      Optional<String> note = new Ledger(sink, run.id()).note(SnapshotNote.NAME);
      if (note.isEmpty()) {
        return "";
      }
      Optional<String> snapshot = SnapshotNote.snapshot(note.get());
      if (snapshot.isPresent() && source.snapshots().orElseThrow().join(snapshot.get())) {
        return snapshot.get();
      }
      sink.rollback();
      attempt.pause(SNAPSHOT_GLANCE);
      new Leases(sink, run.id()).epoch(table);
    }
    throw StoreException.passing(
        "No snapshot of the source has been opened for a minute; another session may hold a lock on a table.");
  }

  private static Optional<Ledger.Copied> find(Ledger ledger, Task.Chunk chunk) {
    return ledger.chunks(chunk.number(), chunk.number() + 1).values().stream().findFirst();
  }

  private <T> T writing(Function<SinkSession, T> work) {
    return stores.writing(run.job().sink(), attempt, work);
  }
}
