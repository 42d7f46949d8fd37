package io.rowferry.activities.copy;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.ledger.ChunkAttempts;
import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.ledger.PlanSignatures;
import io.rowferry.activities.ledger.TablePositions;
import io.rowferry.activities.ledger.TableProgress;
import io.rowferry.activities.lifecycle.ChunkAuditor;
import io.rowferry.activities.lifecycle.SchemaDriftCheck;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.plan.Task;
import io.rowferry.activities.snapshot.RunSnapshot;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.ChunkOverwrite;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.LogPositions;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.WorkTotals;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Copies the chunks of one task. A chunk's rows and its ledger record commit together. A retry ends
 * the earlier attempt's session, and then finds either the record or none of the rows.
 */
public final class ChunkCopier {

  private final Run run;
  private final StorePools stores;
  private final Attempt attempt;

  public ChunkCopier(Run run, StorePools stores, Attempt attempt) {
    this.run = run;
    this.stores = stores;
    this.attempt = attempt;
  }

  public WorkTotals copy(int taskNumber) {
    Map<Task.Chunk, TablePlan> chunks =
        writing(sink -> chunksOf(new Ledger(sink, run.id()), taskNumber));
    Map<Integer, Ledger.Copied> together =
        new SmallChunkCopier(run, stores, attempt, chunks).copy();
    WorkTotals totals = WorkTotals.NONE;
    for (Map.Entry<Task.Chunk, TablePlan> planned : chunks.entrySet()) {
      Task.Chunk chunk = planned.getKey();
      TablePlan table = planned.getValue();
      Optional<Ledger.Copied> copied =
          Optional.ofNullable(together.get(chunk.number()))
              .or(() -> StepFailures.at("Table " + table.sink(), () -> copy(table, chunk)));
      if (copied.isEmpty()) {
        break;
      }
      totals = totals.plus(new TableProgress(table, Map.of(chunk.number(), copied.get())).totals());
    }
    return totals;
  }

  private Map<Task.Chunk, TablePlan> chunksOf(Ledger ledger, int taskNumber) {
    Task task =
        ledger.tasks(taskNumber, taskNumber + 1).values().stream()
            .findFirst()
            .orElseThrow(Leases::lost);
    Map<Task.Chunk, TablePlan> chunks = new LinkedHashMap<>();
    Map<Integer, TablePlan> tables =
        ledger.tables(task.chunks().stream().map(Task.Chunk::table).toList());
    task.chunks().forEach(chunk -> chunks.put(chunk, requireNonNull(tables.get(chunk.table()))));
    chunks.forEach(new PlanSignatures(run.planKey())::check);
    return chunks;
  }

  /**
   * Copies one chunk. A bulk loader does not say which row it refused, so a second, slower pass
   * finds it. Returns empty if the snapshot has changed; a later pass then copies the chunk.
   */
  private Optional<Ledger.Copied> copy(TablePlan table, Task.Chunk chunk) {
    TablePlan.Load load = table.loadOf(chunk.number());
    if (run.job().maxRejects() == 0 || load.passThrough()) {
      long rows = attempt.rows();
      long bytes = attempt.bytes();
      try {
        return writing(sink -> commit(sink, table, chunk, false));
      } catch (StoreException e) {
        if (e.kind() != StoreException.Kind.BAD_ROW
            || load.storage() == Table.Storage.NO_TRANSACTIONS
            || !writing(sink -> sink.has(Savepoints.class))) {
          throw e;
        }
        attempt.advance(rows - attempt.rows(), bytes - attempt.bytes());
      }
    }
    return writing(sink -> commit(sink, table, chunk, true));
  }

  private Optional<Ledger.Copied> commit(
      SinkSession sink, TablePlan table, Task.Chunk chunk, boolean isolateBadRows) {
    Ledger ledger = new Ledger(sink, run.id());
    long epoch = new Leases(sink, run.id()).epoch(table);
    Optional<Ledger.Copied> earlier = find(ledger, chunk);
    if (earlier.isPresent()) {
      return earlier;
    }
    RunSnapshot snapshot = new RunSnapshot(run, stores, attempt);
    // Close the source before the commit, because a reader of the same database file would block
    // it.
    Written written =
        snapshot.await(
            sink,
            note ->
                note.recheck() || snapshot.isHeldElsewhere(note)
                    ? Optional.of(Written.POSTPONED)
                    : snapshot
                        .reads()
                        .read(
                            requireNonNull(note.id()),
                            note.unlocked(),
                            source ->
                                write(
                                    source,
                                    sink,
                                    table,
                                    chunk,
                                    epoch,
                                    isolateBadRows,
                                    note.instant())));
    if (written.postponed()) {
      return Optional.empty();
    }
    if (written.copied() == null) {
      return Optional.of(
          find(ledger, chunk)
              .orElseThrow(() -> StoreException.retryable("The table was started over.")));
    }
    record(sink, table, chunk, epoch, written.copied());
    return Optional.of(written.copied());
  }

  /**
   * The result of an attempt. {@code copied} is null if the chunk turned out not to need this
   * attempt.
   */
  private record Written(Ledger.@Nullable Copied copied, boolean postponed) {
    static final Written POSTPONED = new Written(null, true);
    static final Written NOTHING = new Written(null, false);
  }

  private Written write(
      SourceSession source,
      SinkSession sink,
      TablePlan table,
      Task.Chunk chunk,
      long epoch,
      boolean isolateBadRows,
      String instant) {
    Ledger ledger = new Ledger(sink, run.id());
    boolean undoable = table.loadOf(chunk.number()).storage() != Table.Storage.NO_TRANSACTIONS;
    sink.locks().enter(run.id(), lockOf(chunk.number()));
    if (find(ledger, chunk).isPresent()) {
      return Written.NOTHING;
    }
    if ((!undoable || !sink.records().commitWithRows()) && ledger.isInDoubt(chunk.number())) {
      new ChunkAuditor(run, sink).restart(table);
      sink.commit();
      return Written.NOTHING;
    }
    if (!undoable) {
      markInDoubt(chunk);
    }
    if (sink.has(ChunkOverwrite.class) && !beginRewriting(sink, table, chunk, epoch)) {
      return Written.NOTHING;
    }
    if (run.job().source().logMarks().contains(table.source())) {
      markLog(source, sink, table, chunk);
    }
    Ledger.Copied copied =
        new ChunkTransfer(run, stores.hashKey(run.job()), attempt, table, chunk)
            .run(source, sink, isolateBadRows, instant, attempt::report);
    SchemaDriftCheck.checkRead(source, List.of(table));
    return new Written(copied, false);
  }

  private void record(
      SinkSession sink, TablePlan table, Task.Chunk chunk, long epoch, Ledger.Copied copied) {
    Ledger ledger = new Ledger(sink, run.id());
    if (!sink.records().commitWithRows()) {
      markInDoubt(chunk);
    }
    if (new Leases(sink, run.id()).fence(table) != epoch) {
      throw StoreException.retryable("The table was started over.");
    }
    ledger.record(chunk.number(), copied);
    if (sink.has(ChunkOverwrite.class)) {
      new ChunkAttempts(sink, run.id()).finish(chunk.number());
    }
    if (copied.rejected() > 0) {
      ledger.lockRun();
      RejectedRows.checkLimit(
          ledger.chunks(0, Integer.MAX_VALUE).values().stream()
              .mapToLong(Ledger.Copied::rejected)
              .sum(),
          run.job(),
          "");
    }
    // A crash that undoes this commit also undoes the record, so the chunk is copied again.
    sink.commitLazily();
  }

  private void markLog(SourceSession source, SinkSession sink, TablePlan table, Task.Chunk chunk) {
    if (!source.has(LogPositions.class) || !chunk.bounds().equals(ChunkPlan.EVERYTHING)) {
      throw StoreException.permanent(
          "source.logMarks needs a source that can report its log position for a table, and"
              + " that table as one chunk.");
    }
    String mark =
        stores.reading(
            run.job().source(),
            attempt,
            other -> {
              String position =
                  other.get(LogPositions.class).hold(table.rows().mapping().selection().table());
              source.get(LogPositions.class).beginView();
              return position;
            });
    new TablePositions(sink).markLog(table.sink(), mark);
  }

  /** Returns false if the chunk is already finished or its table was started over. */
  private boolean beginRewriting(SinkSession sink, TablePlan table, Task.Chunk chunk, long epoch) {
    Optional<ChunkOverwrite.ChunkAttempt> turn =
        new ChunkAttempts(sink, run.id()).begin(table, chunk.number(), epoch);
    TableName target = table.loadOf(chunk.number()).target();
    List<TableName> written =
        run.job().maxRejects() > 0 ? List.of(target, RejectedRows.name(sink)) : List.of(target);
    turn.ifPresent(taken -> sink.get(ChunkOverwrite.class).begin(taken, written));
    return turn.isPresent();
  }

  /**
   * Records that rows may commit without their record. A retry that sees this starts the table
   * over.
   */
  private void markInDoubt(Task.Chunk chunk) {
    writing(
        other -> {
          new Ledger(other, run.id()).markInDoubt(chunk.number());
          other.commit();
          return true;
        });
  }

  static String lockOf(int chunk) {
    return "chunk " + chunk;
  }

  private static Optional<Ledger.Copied> find(Ledger ledger, Task.Chunk chunk) {
    return ledger.chunks(chunk.number(), chunk.number() + 1).values().stream().findFirst();
  }

  private <T> T writing(Function<SinkSession, T> work) {
    return stores.writing(run.job().sink(), attempt, work);
  }
}
