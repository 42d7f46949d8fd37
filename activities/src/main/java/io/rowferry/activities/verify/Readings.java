package io.rowferry.activities.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.copy.Meter;
import io.rowferry.activities.digest.Buckets;
import io.rowferry.activities.ledger.SnapshotNote;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Failures;
import io.rowferry.activities.step.Stores;
import io.rowferry.activities.value.Mapping;
import io.rowferry.activities.value.RowRules;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.workflows.job.Job;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads chunks of both ends. Where a store can share a snapshot, every read of it is as of one
 * instant.
 */
public final class Readings {
  private static final int MOST_LOCKED = 1000;

  private final Job job;
  private final Stores stores;
  private final Attempt attempt;
  private final Map<Side, String> snapshots = new EnumMap<>(Side.class);

  /** Takes a batch in the sink's terms. */
  public interface Batches {
    /** {@code refused} has, for each row that the sink cannot hold, the first column at fault. */
    void accept(RowBatch batch, Map<Integer, Integer> refused);
  }

  private Readings(Job job, Stores stores, Attempt attempt) {
    this.job = job;
    this.stores = stores;
    this.attempt = attempt;
  }

  /** Keeps the snapshots open for the length of the work. */
  public static <T> T holding(
      Job job, Stores stores, Attempt attempt, List<TablePair> pairs, Function<Readings, T> work) {
    Readings readings = new Readings(job, stores, attempt);
    // A source table that was emptied under the snapshot would have a repair delete every row.
    List<TableName> locked =
        pairs.stream()
            .map(pair -> pair.source().base())
            .filter(base -> base.storage() != Table.Storage.VIEW)
            .map(Table::name)
            .limit(MOST_LOCKED)
            .toList();
    return readings.hold(
        Side.SOURCE,
        job.source().snapshot(),
        locked,
        () -> readings.hold(Side.SINK, null, List.of(), () -> work.apply(readings)));
  }

  /** Reads the whole of the source's side, one chunk after another. */
  public void source(TablePair pair, Batches batches) {
    pair.sourceCut().chunks().forEach(chunk -> batches(pair, Side.SOURCE, chunk, false, batches));
  }

  /** {@code counted} says whether the source's rows add to the attempt's progress. */
  void batches(TablePair pair, Side side, String chunk, boolean counted, Batches batches) {
    Mapping mapping = pair.mapping();
    RowRules rules = side == Side.SOURCE ? new RowRules(mapping, stores.hashKey(job)) : null;
    Meter meter = meter(side, counted);
    within(
        pair,
        side,
        session -> {
          RowStream rows =
              session.read(
                  pair.selection(side),
                  chunk,
                  requireNonNullElse(job.fetchSize(), RowBatch.DEFAULT_ROWS));
          for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
            meter.count(batch.rows(), batch.sizeInBytes());
            batches.accept(batch, rules == null ? Map.of() : convert(mapping, rules, batch));
          }
        });
  }

  /** Adds the chunk's undecoded rows to the buckets. */
  void wire(TablePair pair, Side side, String chunk, Buckets buckets) {
    WireDigest digest = new WireDigest(buckets, meter(side, true));
    within(
        pair,
        side,
        session -> session.wire().orElseThrow().digest(pair.selection(side), chunk, digest));
    digest.report();
  }

  void stopIfCancelled() {
    attempt.advance(0, 0);
  }

  RowRules rules(TablePair pair) {
    return new RowRules(pair.mapping(), stores.hashKey(job));
  }

  private Meter meter(Side side, boolean counted) {
    return new Meter(attempt, job.bandwidthThrottling(), counted && side == Side.SOURCE);
  }

  private Map<Integer, Integer> convert(Mapping mapping, RowRules rules, RowBatch batch) {
    Map<Integer, Integer> refused = new HashMap<>();
    rules
        .apply(batch)
        .forEach(
            refusal -> refused.put(refusal.row(), mapping.targetNames().indexOf(refusal.column())));
    for (int column = 0; column < batch.columns(); column++) {
      Column target = mapping.targets().get(column);
      if (target.type().kind() == Kind.OTHER && !target.verbatim()) {
        respell(target, batch, column, refused);
      }
    }
    return refused;
  }

  /** Only the sink knows that the interval {@code 90 minutes} is its own {@code 01:30:00}. */
  private void respell(Column target, RowBatch batch, int column, Map<Integer, Integer> refused) {
    List<Integer> rows =
        IntStream.range(0, batch.rows())
            .filter(row -> !batch.isNull(row, column) && !refused.containsKey(row))
            .boxed()
            .toList();
    List<String> texts = rows.stream().map(row -> requireNonNull(batch.text(row, column))).toList();
    List<Optional<String>> respelt =
        stores.reading(
            job.sink(),
            attempt,
            sink ->
                sink.speller().map(speller -> speller.respell(target, texts)).orElse(List.of()));
    for (int i = 0; i < respelt.size(); i++) {
      int row = rows.get(i);
      respelt
          .get(i)
          .ifPresentOrElse(
              text -> batch.set(row, column, text.getBytes(UTF_8)), () -> refused.put(row, column));
    }
  }

  private <T> T hold(Side side, @Nullable String handed, List<TableName> locked, Supplier<T> work) {
    if (handed != null) {
      stores.reading(
          side.of(job),
          attempt,
          session -> {
            SnapshotNote.joinHanded(session, handed);
            return true;
          });
      snapshots.put(side, handed);
      return work.get();
    }
    Optional<T> held =
        stores.reading(
            side.of(job),
            attempt,
            session ->
                session
                    .snapshots()
                    .map(
                        store -> {
                          snapshots.put(side, store.export(locked));
                          return work.get();
                        }));
    return held.orElseGet(work);
  }

  private void within(TablePair pair, Side side, Consumer<SourceSession> work) {
    String snapshot = snapshots.get(side);
    Failures.at(
        pair.label(side),
        () ->
            stores.reading(
                side.of(job),
                attempt,
                session -> {
                  if (snapshot != null
                      && !session.snapshots().map(store -> store.join(snapshot)).orElse(false)) {
                    throw snapshot.equals(job.source().snapshot())
                        ? StoreException.permanent(
                            "The snapshot "
                                + snapshot
                                + " does not exist; its owner must keep it open until the verification ends.")
                        : StoreException.passing("The snapshot was lost.");
                  }
                  work.accept(session);
                  return true;
                }));
  }
}
