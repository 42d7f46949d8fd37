package io.rowferry.activities.verify.live;

import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.snapshot.SnapshotReads;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.apply.ComparisonLedger;
import io.rowferry.activities.verify.ComparisonRunner;
import io.rowferry.activities.verify.VerificationReader;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.workflows.run.VerificationPlan;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.FollowedStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Proves a replica equal to its source with a short pause of the writers. It compares everything
 * once, and from then on only the keys that the stream has changed. All its state is in the
 * replica's ledger. Each method throws if the stream is not applying changes.
 */
public final class CutoverComparison {
  /** The workers stop recording keys this long after the last step of a comparison. */
  private static final Duration TRACKING_EXPIRY = Duration.ofHours(6);

  private final FollowedSink sink;
  private final String purpose;

  /**
   * What a comparison found.
   *
   * @param order the log position that the replica had reached
   * @param changes how many changes the replica had received by then, in all
   * @param rechecked how many of the source's rows were compared
   */
  public record Result(Comparison found, String order, long changes, long rechecked) {
    public boolean equal() {
      return found.differingTables() == 0;
    }
  }

  public CutoverComparison(StreamContext context) {
    this(context, "");
  }

  /** Only a comparison with the same {@code purpose} keeps the parts that this one finishes. */
  public CutoverComparison(StreamContext context, String purpose) {
    sink = FollowedSink.of(context);
    this.purpose = purpose;
  }

  /** Compares every table while writes go on. After an interruption it keeps the finished parts. */
  public Result compareAll() {
    return whileApplying(
        () -> {
          String tracking = beginTracking();
          LiveVerification verification = new LiveVerification(sink, false);
          List<VerificationPlan.TableRange> parts =
              verification.plan(tracking, tracking + purpose, LiveVerification.MAX_PARTS).shares();
          List<Comparison> results = new ArrayList<>();
          for (VerificationPlan.TableRange part : parts) {
            results.add(verification.compareAligned(part));
            renew(tracking, false, ledger -> {});
          }
          Comparison found = VerificationPlan.total(parts, results);
          renew(tracking, found.differingTables() == 0, ledger -> {});
          return result(found, AlignedSnapshots.caughtUp(sink));
        });
  }

  /**
   * Compares the keys that changed since the last comparison, while writes go on. It compares
   * everything if no whole comparison has found the two sides equal.
   */
  public Result recheck() {
    Optional<String> tracking = trackingSinceEqual();
    if (tracking.isEmpty()) {
      return compareAll();
    }
    List<TableJob> tables = sink.tables(name -> true);
    return whileApplying(
        () ->
            AlignedSnapshots.read(
                sink,
                tables,
                sink.readers(),
                aligned -> recheck(tracking.get(), tables, aligned.reader(), aligned.state())));
  }

  /**
   * Waits until the replica has every change, and compares the keys that are left. It takes no lock
   * in the source, so the result holds only if nobody wrote to the source meanwhile.
   */
  public Result recheckAtRest() {
    String tracking =
        trackingSinceEqual()
            .orElseThrow(
                () ->
                    StoreException.permanent(
                        "No whole comparison has found the source and the sink equal yet."));
    AppliedState state = whileApplying(() -> AlignedSnapshots.caughtUp(sink));
    return recheck(tracking, sink.tables(name -> true), presentRows(), state);
  }

  /** Like {@link #recheckAtRest}, but for every row. */
  public Result compareAllAtRest() {
    AppliedState state = whileApplying(() -> AlignedSnapshots.caughtUp(sink));
    Comparison found =
        ComparisonRunner.compare(sink.pair(sink.tables(name -> true), true), presentRows());
    return result(
        found.with(new FollowedStream(sink.stream(), sink.log().show(state.order()), 0)), state);
  }

  /** Makes the workers stop recording keys, and deletes those that they have recorded. */
  public void finish() {
    sink.commit(session -> ledger(session).deleteTracking());
  }

  private VerificationReader presentRows() {
    return VerificationReader.ofSnapshots(
        sink.job(), sink.stores(), sink.attempt(), SnapshotReads.PRESENT, SnapshotReads.PRESENT);
  }

  /** Keys that differ stay unchecked, so every later recheck reads them again. */
  private Result recheck(
      String tracking, List<TableJob> tables, VerificationReader reader, AppliedState state) {
    ComparisonLedger.ChangeMarks checked = sink.writing(session -> ledger(session).checked());
    Comparison found = new ChangedKeyRecheck(sink, tables, reader).compare(checked, state);
    renew(
        tracking,
        true,
        ledger -> {
          if (found.differingTables() == 0) {
            ledger.putChecked(state.marks());
          }
        });
    return result(
        found.with(new FollowedStream(sink.stream(), sink.log().show(state.order()), 0)), state);
  }

  /** Keeps a recording that is running, because an interrupted comparison's parts rely on it. */
  private String beginTracking() {
    return sink.writing(
        session -> {
          ComparisonLedger ledger = ledger(session);
          Optional<String> running =
              ledger.tracking(LedgerStorage.Lock.EXCLUSIVE).map(ComparisonLedger.Tracking::id);
          if (running.isEmpty()) {
            ledger.deleteTracking();
          }
          String id = running.orElseGet(() -> UUID.randomUUID().toString());
          ledger.put(tracking(id, false));
          session.commitDurably();
          return id;
        });
  }

  private Optional<String> trackingSinceEqual() {
    return sink.writing(session -> ledger(session).tracking(LedgerStorage.Lock.NONE))
        .filter(ComparisonLedger.Tracking::equal)
        .map(ComparisonLedger.Tracking::id);
  }

  /** Throws if the recording has been interrupted, since keys may then be missing from it. */
  private void renew(String id, boolean equal, Consumer<ComparisonLedger> alongside) {
    sink.commit(
        session -> {
          ComparisonLedger ledger = ledger(session);
          if (ledger
              .tracking(LedgerStorage.Lock.EXCLUSIVE)
              .filter(running -> running.id().equals(id))
              .isEmpty()) {
            throw StoreException.retryable(
                "The record of changed keys has expired, or another cutover has ended it.");
          }
          ledger.put(tracking(id, equal));
          alongside.accept(ledger);
        });
  }

  private static ComparisonLedger.Tracking tracking(String id, boolean equal) {
    return new ComparisonLedger.Tracking(
        id, System.currentTimeMillis() + TRACKING_EXPIRY.toMillis(), equal);
  }

  private static Result result(Comparison found, AppliedState state) {
    return new Result(found, state.order(), state.changes(), found.sourceRows());
  }

  private static <T> T whileApplying(Supplier<T> work) {
    try {
      return work.get();
    } catch (NotApplyingException stopped) {
      throw stopped.with("It must be following the source for a cutover.");
    }
  }

  private ComparisonLedger ledger(SinkSession session) {
    return new ComparisonLedger(session, sink.stream());
  }
}
