package io.rowferry.activities.cutover;

import io.rowferry.activities.follow.LiveLedger;
import io.rowferry.activities.follow.LiveMigration;
import io.rowferry.activities.follow.LiveState;
import io.rowferry.activities.stream.ChangeJson;
import io.rowferry.activities.stream.StreamRecord;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.apply.ReplicatedTable;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The record of one direction's cutover, in the ledger of that direction's target. Every change of
 * it is made under the lock on the direction's state, so only one attempt can decide.
 */
record CutoverLedger(LiveMigration live) {
  private static final int FORMAT = 1;
  private static final String NO_HOLDER = "";

  record StoredFencedTable(String schema, String name) implements StreamRecord {}

  /**
   * The latest attempt.
   *
   * @param holder the attempt that may decide; empty if none may
   * @param pausedAt when the source's writes stopped, in milliseconds since 1970
   * @param pauseMillis null until everything after the decision has been done
   */
  record StoredCutover(
      int format,
      String holder,
      List<StoredFencedTable> sourceTables,
      List<StoredFencedTable> targetTables,
      boolean fenced,
      long pausedAt,
      @Nullable Long pauseMillis)
      implements StreamRecord {

    List<TableName> source() {
      return restore(sourceTables);
    }

    List<TableName> target() {
      return restore(targetTables);
    }

    private StoredCutover withoutHolder() {
      return new StoredCutover(FORMAT, NO_HOLDER, sourceTables, targetTables, false, 0, null);
    }

    private static List<TableName> restore(List<StoredFencedTable> tables) {
      return tables.stream().map(table -> new TableName(table.schema(), table.name())).toList();
    }
  }

  /** Names a new attempt. The turn shows later cutovers whether a fence is an earlier one's. */
  String newHolder() {
    return live.state().turn() + "/" + UUID.randomUUID();
  }

  boolean isOfEarlierTurn(String holder) {
    return turnOf(holder) < live.state().turn();
  }

  boolean isOfLaterTurn(String holder) {
    return turnOf(holder) > live.state().turn();
  }

  private int turnOf(String holder) {
    String turn = holder.replaceFirst("/.*", "");
    return turn.matches("\\d{1,9}") ? Integer.parseInt(turn) : live.state().turn();
  }

  Optional<StoredCutover> read() {
    return live.context().writing(this::read);
  }

  /** Keeps every other attempt from deciding. Returns false if one has decided already. */
  boolean claim(String holder, List<ReplicatedTable> tables) {
    return unlessDecided(
        (sink, state) ->
            put(
                sink,
                new StoredCutover(
                    FORMAT,
                    holder,
                    store(tables.stream().map(ReplicatedTable::name)),
                    store(tables.stream().map(ReplicatedTable::sink)),
                    false,
                    0,
                    null)));
  }

  /** Keeps any attempt from deciding. Returns false if one has decided already. */
  boolean revoke() {
    return unlessDecided(
        (sink, state) -> read(sink).ifPresent(found -> put(sink, found.withoutHolder())));
  }

  /** Waits for a commit that is under way, so the answer is final for a session that was lost. */
  boolean isDecided() {
    return !unlessDecided((sink, state) -> {});
  }

  boolean isHeldBy(String holder) {
    return read().filter(found -> found.holder().equals(holder)).isPresent();
  }

  /**
   * The one commit that cuts over. It also takes the stream from its follower, so that no change is
   * applied afterwards.
   *
   * @param changes how many changes the target had received when it was last compared
   * @param reverse the stream that begins in the other direction, if any
   * @param lastCheck runs just before the commit, and may throw
   */
  void decide(
      String holder,
      long changes,
      boolean fenced,
      long pausedAt,
      @Nullable String reverse,
      Runnable lastCheck) {
    boolean undecided =
        unlessDecided(
            (sink, state) -> {
              StoredCutover claim =
                  read(sink)
                      .filter(found -> found.holder().equals(holder))
                      .orElseThrow(CutoverLedger::superseded);
              ReplicaLedger stream = new ReplicaLedger(sink, state.stream());
              stream.claim(stream.captured().orElseThrow().generation(), holder, 1, 1);
              if (SourceWriters.changes(stream) != changes) {
                throw NotSafeException.of(
                    "The source was written just before the decision.",
                    "Stop its writers and cut over again, or let Rowferry stop them with --fence.");
              }
              lastCheck.run();
              new LiveLedger(sink).put(state.cutOver(reverse));
              put(
                  sink,
                  new StoredCutover(
                      FORMAT,
                      holder,
                      claim.sourceTables(),
                      claim.targetTables(),
                      fenced,
                      pausedAt,
                      null));
            });
    if (!undecided) {
      throw superseded();
    }
  }

  /** Records that nothing is left to do, and returns the pause. The first such record stands. */
  long complete(long pauseMillis) {
    return live.context()
        .writing(
            sink -> {
              lockState(sink);
              StoredCutover decided = read(sink).orElseThrow();
              if (decided.pauseMillis() != null) {
                return decided.pauseMillis();
              }
              put(
                  sink,
                  new StoredCutover(
                      FORMAT,
                      decided.holder(),
                      decided.sourceTables(),
                      decided.targetTables(),
                      decided.fenced(),
                      decided.pausedAt(),
                      pauseMillis));
              sink.commitDurably();
              return pauseMillis;
            });
  }

  void erase(SinkSession sink) {
    sink.records().deleteScope(key().scope());
  }

  static StoreException superseded() {
    return StoreException.permanent(
        "Another cutover has started, or the fence was lifted, so this cutover has ended without a decision.");
  }

  private boolean unlessDecided(BiConsumer<SinkSession, LiveState> work) {
    return live.context()
        .writing(
            sink -> {
              LiveState state = lockState(sink);
              if (state.stage() == LiveState.Stage.CUT_OVER) {
                return false;
              }
              work.accept(sink, state);
              sink.commitDurably();
              return true;
            });
  }

  /** Ends the session of a frozen or disconnected attempt that still has the lock. */
  private LiveState lockState(SinkSession sink) {
    sink.locks().enter(key().scope(), "decision");
    return new LiveLedger(sink)
        .get(live.state().stream(), LedgerStorage.Lock.EXCLUSIVE)
        .orElseThrow(() -> StoreException.permanent("The live migration has been cleaned up."));
  }

  private Optional<StoredCutover> read(SinkSession sink) {
    return sink.records()
        .get(key(), LedgerStorage.Lock.NONE)
        .map(json -> ChangeJson.read(json, FORMAT, StoredCutover.class));
  }

  private void put(SinkSession sink, StoredCutover cutover) {
    sink.records().put(key(), ChangeJson.write(cutover));
  }

  private static List<StoredFencedTable> store(Stream<TableName> tables) {
    return tables.map(table -> new StoredFencedTable(table.schema(), table.name())).toList();
  }

  private LedgerStorage.Key key() {
    return new LedgerStorage.Key("cutover " + live.state().stream(), "attempt", "latest");
  }
}
