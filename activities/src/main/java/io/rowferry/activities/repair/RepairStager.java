package io.rowferry.activities.repair;

import io.rowferry.activities.digest.HashedRow;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.publish.RepairPatch;
import io.rowferry.activities.verify.ComparisonRunner;
import io.rowferry.activities.verify.DifferenceListener;
import io.rowferry.activities.verify.TableComparer;
import io.rowferry.activities.verify.TablePair;
import io.rowferry.activities.verify.VerificationReader;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.workflows.run.Severity;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Stages the changes that repair one table. */
final class RepairStager implements DifferenceListener {
  private final TablePair pair;
  private final TablePlan plan;
  private final Consumer<Consumer<SinkSession>> committing;
  private final List<Integer> allColumns;
  private final List<Integer> keyColumns;
  private final StagedRows rows;
  private final @Nullable StagedRows keys;
  private long inserts;
  private long updates;
  private long deletes;
  private long refused;
  private boolean distinct = true;

  /** Whether some differing row cannot be identified by its key. */
  private boolean lacksUsableKey;

  /** Whether the reason is that several rows have one key. */
  private boolean repeatsKey;

  RepairStager(TablePair pair, TablePlan plan, Consumer<Consumer<SinkSession>> committing) {
    this.pair = pair;
    this.plan = plan;
    this.committing = committing;
    this.allColumns = IntStream.range(0, pair.mapping().targets().size()).boxed().toList();
    this.keyColumns = pair.keyColumns();
    this.rows = new StagedRows(plan.rows(), committing);
    this.keys = plan.keys() == null ? null : new StagedRows(plan.keys(), committing);
  }

  @Override
  public void refused(HashedRow source) {
    refused++;
  }

  @Override
  public void missing(HashedRow source, boolean duplicateKey) {
    lacksUsableKey |= duplicateKey;
    repeatsKey |= duplicateKey && source.isKeyed();
    distinct &= source.isKeyed();
    inserts++;
    rows.add(source, allColumns);
  }

  @Override
  public void extra(HashedRow sink, boolean duplicateKey) {
    lacksUsableKey |= duplicateKey || !sink.isKeyed();
    repeatsKey |= duplicateKey && sink.isKeyed();
    deletes++;
    if (keys != null) {
      keys.add(sink, keyColumns);
    }
  }

  @Override
  public void changed(HashedRow source, HashedRow sink) {
    updates++;
    rows.add(source, allColumns);
  }

  /**
   * Compares the table and stages its differences. If it cannot be repaired, warns and returns
   * empty.
   */
  Optional<RepairPatch> stage(VerificationReader sideReader, int threads, List<String> warnings) {
    plan.loads().forEach(this::create);
    new TableComparer(pair, sideReader, threads, ComparisonRunner.MEMORY).compare(true, this);
    if (refused > 0) {
      warnings.add(
          Severity.DATA.warning(
              refused
                  + " row(s) for "
                  + plan.sink()
                  + " have a value that the sink cannot hold, and are not repaired."));
    }
    if ((deletes > 0 || lacksUsableKey) && !pair.exactScope()) {
      warnings.add(
          Severity.DATA.warning(
              plan.sink()
                  + " is not repaired: rows would be deleted, and the source's filter does not say which of the sink's rows are the job's."
                  + " Say so with sink.where (--sink-where), which may be 1=1."));
      return Optional.empty();
    }
    if (lacksUsableKey && !pair.replaces()) {
      warnings.add(
          Severity.DATA.warning(
              plan.sink()
                  + (repeatsKey
                      ? " is not repaired: a key that differs occurs in several rows of the source or of the sink. Remove the repeated rows, or name a unique key with --key-columns."
                      : " is not repaired: rows that differ have no key. Name one with --key-columns.")));
      return Optional.empty();
    }
    if (lacksUsableKey) {
      warnings.add(
          Severity.NOTE.warning(
              "Rows that differ in "
                  + plan.sink()
                  + " have no key of their own, so all the job's rows there are rewritten."));
      return Optional.of(stageAll(sideReader));
    }
    rows.flush();
    if (keys != null) {
      keys.flush();
    }
    return Optional.of(
        new RepairPatch(
            plan, pair.sinkRows().filter(), false, distinct, inserts, updates, deletes));
  }

  private RepairPatch stageAll(VerificationReader sideReader) {
    TablePlan.Load load = plan.rows();
    create(load);
    AtomicLong staged = new AtomicLong();
    committing.accept(
        sink ->
            sideReader.source(
                pair,
                (batch, refusals) -> {
                  BitSet unfit = new BitSet();
                  refusals.keySet().forEach(unfit::set);
                  batch.removeRows(unfit);
                  staged.addAndGet(
                      sink.load(load.target(), load.mapping().targets(), RowStream.of(batch)));
                }));
    return new RepairPatch(plan, pair.sinkRows().filter(), true, false, staged.get(), 0, 0);
  }

  private void create(TablePlan.Load load) {
    committing.accept(
        sink -> {
          try {
            sink.get(Staging.class)
                .create(load.target(), plan.sink(), load.mapping().targetNames());
          } catch (StoreException e) {
            throw e.kind() == StoreException.Kind.DENIED
                ? e.at(
                    "A repair creates staging tables; name a schema where the account may, with sink.stagingSchema (--sink-staging-schema)")
                : e;
          }
        });
  }
}
