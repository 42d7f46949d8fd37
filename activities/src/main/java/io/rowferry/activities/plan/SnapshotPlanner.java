package io.rowferry.activities.plan;

import io.rowferry.activities.match.ResolvedSource;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.ReadTransactions;
import io.rowferry.connectors.source.SnapshotScope;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.Severity;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Decides how a job's tables are read at one instant, and refuses the job if that is impossible.
 */
public final class SnapshotPlanner {
  private static final int MAX_LOCKED = 1000;
  private static final String OPT_OUT =
      " If nobody writes to the source during the copy, give --allow-inconsistent.";

  /** Matches a subquery or a function call. A user's function may read any table. */
  private static final Pattern READS_OTHERS =
      Pattern.compile("(?i)\\b(select|table)\\b|[\\w`\"\\]](?<!\\b(?:in|or|and|not))\\s*+\\(");

  private final Job job;
  private final SourceSession source;
  private final SnapshotScope scope;
  private final Optional<ReadTransactions> transactions;
  private final Optional<String> obstacle;

  public SnapshotPlanner(Job job, SourceSession source, List<ResolvedSource> tables) {
    this.job = job;
    this.source = source;
    this.scope = scopeOf(tables);
    this.transactions =
        job.needsOneInstant() && !source.has(Snapshots.class)
            ? source.find(ReadTransactions.class)
            : Optional.empty();
    this.obstacle =
        transactions.flatMap(
            reads ->
                reads.obstacle(
                    scope, tables.stream().map(table -> table.job().selection()).toList()));
  }

  public static SnapshotScope scopeOf(List<ResolvedSource> tables) {
    List<TableName> named =
        tables.stream()
            .map(ResolvedSource::base)
            .filter(base -> base.storage() != Table.Storage.VIEW)
            .map(Table::name)
            .toList();
    boolean readsOthers =
        named.size() < tables.size()
            || named.size() > MAX_LOCKED
            || tables.stream()
                .map(table -> table.job().selection())
                .anyMatch(
                    selection ->
                        READS_OTHERS
                            .matcher(selection.projection() + ", " + selection.filter())
                            .find());
    return new SnapshotScope(named.stream().limit(MAX_LOCKED).toList(), readsOthers);
  }

  public SnapshotScope scope() {
    return scope;
  }

  /** Whether each table must be read by one statement, because no wider snapshot is available. */
  public boolean needsWholeTables() {
    return obstacle.isPresent();
  }

  /**
   * Whether the user's split column is safe. Without one instant, a row could move between chunks.
   */
  public boolean takesSplitColumn() {
    return !job.needsOneInstant()
        || transactions.isPresent()
        || source
            .find(Snapshots.class)
            .map(snapshots -> !snapshots.expires() || job.requireSnapshot())
            .orElseGet(source::readsAtOneInstant);
  }

  int maxReaders() {
    return transactions.filter(reads -> !reads.allowsManyReaders(scope)).isPresent()
        ? 1
        : Integer.MAX_VALUE;
  }

  /**
   * Whether a standalone verification can use a snapshot that does not block the source's writers.
   */
  public boolean hasFreeSnapshot() {
    return source
        .find(Snapshots.class)
        .map(snapshots -> !snapshots.expires())
        .orElseGet(
            () ->
                hasTransactions()
                    && transactions.flatMap(reads -> reads.blocksWriters(scope)).isEmpty());
  }

  public boolean hasTransactions() {
    return transactions.isPresent() && obstacle.isEmpty();
  }

  /** A warning for the plan only. A run's result reports what actually happened. */
  Optional<String> planWarning() {
    return source
        .find(Snapshots.class)
        .filter(snapshots -> snapshots.expires() && !job.requireSnapshot())
        .map(
            snapshots ->
                "The source keeps a snapshot only for a limited time. A copy that takes longer is not of one instant, and its result says so.")
        .map(Severity.DATA::warning);
  }

  /** Chooses the run's consistency, and adds what the user should know to {@code warnings}. */
  public Consistency decide(long chunks, Catalog sink, List<String> warnings) {
    boolean oneRead = chunks == 1 && source.readsAtOneInstant();
    boolean verifies = job.verifies();
    if (job.source().snapshot() != null) {
      return Consistency.SNAPSHOT;
    }
    if (source.has(Snapshots.class)) {
      return oneRead && !verifies ? Consistency.INHERENT : Consistency.SNAPSHOT;
    }
    if (!source.has(ReadTransactions.class)) {
      return source.readsAtOneInstant() ? Consistency.INHERENT : withoutSnapshots(warnings);
    }
    if (oneRead && !(verifies && hasFreeSnapshot())) {
      return Consistency.INHERENT;
    }
    if (transactions.isEmpty()) {
      return Consistency.NONE;
    }
    if (obstacle.isPresent()) {
      throw StoreException.permanent(
          "The job's tables cannot be read as of one instant. " + obstacle.get() + OPT_OUT);
    }
    transactions
        .get()
        .blocksWriters(scope)
        .ifPresent(
            cause -> {
              if (source.catalog().identity().equals(sink.identity())
                  && transactions.get().blocksWholeDatabase()) {
                throw StoreException.permanent(
                    "Reading the source as of one instant would keep the job from writing to the same database. "
                        + cause
                        + OPT_OUT);
              }
              warnings.add(
                  Severity.NOTE.warning(
                      "The source's writers wait until the copy ends, so that it reads one instant. "
                          + cause));
            });
    return Consistency.SNAPSHOT;
  }

  private Consistency withoutSnapshots(List<String> warnings) {
    if (job.requireSnapshot()) {
      throw StoreException.permanent(
          "This source cannot be read as of one instant, so it takes no --require-snapshot.");
    }
    if (job.needsOneInstant()) {
      warnings.add(
          Severity.DATA.warning(
              "This source has no snapshots, so the copy is not of one instant: each row is read once, as it is when its turn comes."));
    }
    return Consistency.NONE;
  }
}
