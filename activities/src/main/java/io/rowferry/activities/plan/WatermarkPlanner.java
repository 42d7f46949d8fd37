package io.rowferry.activities.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.activities.ledger.TablePositions;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.value.CellTransform;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.workflows.job.IncrementalSpec;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.ValueRule;
import io.rowferry.workflows.run.Severity;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides where an incremental run starts reading, and which watermark it saves. */
final class WatermarkPlanner {
  private static final long DEFAULT_LOOKBACK = 600;

  private final Job job;
  private final SourceSession source;
  private final SinkSession sink;
  private final StorePools stores;
  private final List<String> warnings;
  private final Optional<OpenTransactions> transactions;
  private final WatermarkLimit hold;

  /**
   * {@code since} is null if the whole table is read, and {@code reading} if there is nothing to
   * save.
   */
  record Window(Selection.@Nullable Since since, @Nullable Reading reading) {}

  /**
   * One table's watermark in the source and in the ledger.
   *
   * @param last the watermark that this run starts from
   * @param highest null if the source has no value
   */
  record Reading(
      TableJob table, Column column, String name, StoredWatermark last, @Nullable String highest) {}

  WatermarkPlanner(
      Job job, SourceSession source, SinkSession sink, StorePools stores, List<String> warnings) {
    this.job = job;
    this.source = source;
    this.sink = sink;
    this.stores = stores;
    this.warnings = warnings;
    this.transactions = source.find(OpenTransactions.class);
    this.hold =
        new WatermarkLimit(transactions::orElseThrow, sink, job.source().snapshot() != null);
  }

  /** Reads the highest value before any rows, so that every committed row up to it gets copied. */
  Window of(ResolvedSink side) {
    IncrementalSpec spec = side.job().incremental();
    if (spec.watermarkColumn() == null) {
      return new Window(null, null);
    }
    Column column =
        side.source()
            .base()
            .column(spec.watermarkColumn())
            .orElseThrow(
                () ->
                    StoreException.permanent(
                        "The source has no watermark column " + spec.watermarkColumn() + "."))
            .plain();
    Kind kind = column.type().kind();
    if (!EnumSet.of(Kind.INTEGER, Kind.DECIMAL, Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT)
            .contains(kind)
        && !column.type().has(Trait.LOOSE)) {
      throw StoreException.permanent(
          "The watermark column "
              + column.name()
              + " must be an integer, a decimal, a date or a timestamp.");
    }
    Selection selection = side.job().selection();
    String name =
        LedgerText.digest(
                Stream.of(
                        stores.origin(job, source),
                        selection.table(),
                        selection.query(),
                        selection.projection(),
                        selection.filter(),
                        column.name(),
                        destination(side),
                        side.mapping().targetNames())
                    .toList()
                    .toString())
            + variant(side.mapping());
    String highest =
        source
            .highest(selection, column, WatermarkValues.ceiling(kind))
            .filter(WatermarkValues::isValid)
            .orElse(null);
    Selection.Since since = null;
    StoredWatermark last = StoredWatermark.NONE;
    if (spec.watermarkValue() != null) {
      String given = WatermarkValues.given(spec.watermarkValue(), column);
      since = new Selection.Since(column, given, false);
      if (highest != null && WatermarkValues.isValid(given)) {
        last = StoredWatermark.at(WatermarkValues.lower(given, highest));
      }
    } else if (highest != null) {
      last = remembered(side, name);
    }
    if (since == null && highest != null && last.value() != null) {
      String start =
          WatermarkValues.behind(
              last.value(), kind, requireNonNullElse(spec.lookback(), DEFAULT_LOOKBACK));
      // All rows are below the start if the source was restored or its counter was reset.
      if (WatermarkValues.isBelow(highest, start)) {
        last = StoredWatermark.NONE;
      } else {
        since = new Selection.Since(column, start, true);
      }
    }
    return new Window(since, new Reading(side.job(), column, name, last, highest));
  }

  /** Returns the watermark to save. Call {@link #of} for every table first. */
  TablePlan.@Nullable Watermark next(Window window) {
    Reading reading = window.reading();
    return reading == null ? null : new TablePlan.Watermark(reading.name(), next(reading).write());
  }

  private StoredWatermark next(Reading reading) {
    IncrementalSpec spec = reading.table().incremental();
    if (reading.highest() == null) {
      return StoredWatermark.NONE;
    }
    String highest =
        spec.lookback() == null
            ? WatermarkValues.notAheadOfAnyClock(reading.highest(), reading.column().type().kind())
            : reading.highest();
    if (spec.trustLookback()) {
      return StoredWatermark.at(highest);
    }
    Optional<String> hidden =
        transactions
            .map(open -> open.hiddenWriters(reading.table().selection(), reading.column()))
            .orElse(
                Optional.of("Rowferry cannot see the open transactions of this kind of database"));
    if (hidden.isEmpty()) {
      return hold.next(
          reading.last(),
          highest,
          reason ->
              warn(reading, "is held back, because " + reason + ". The next run reads more rows."));
    }
    warn(
        reading,
        "does not move, because "
            + hidden.get()
            + ". Each run therefore reads the table again from the last saved watermark, or whole if there is none. Only if no row can ever commit later than the look-back allows, you may instead set --incremental-trust-lookback.");
    return reading.last();
  }

  /** Warns only if the job uses the saved watermark instead of a value of its own. */
  private void warn(Reading reading, String text) {
    if (reading.table().incremental().watermarkValue() == null) {
      warnings.add(
          Severity.NOTE.warning("The watermark of " + reading.table().sourceLabel() + " " + text));
    }
  }

  private StoredWatermark remembered(ResolvedSink side, String name) {
    boolean sinkHasRows =
        side.ddl() == null
            && side.additions().isEmpty()
            && sink.records().exist()
            && !(sink.has(SinkTables.class)
                && sink.get(SinkTables.class).isEmpty(side.job().sink()));
    return sinkHasRows
        ? new TablePositions(sink)
            .watermark(side.job().sink(), name)
            .map(StoredWatermark::read)
            .orElse(StoredWatermark.NONE)
        : StoredWatermark.NONE;
  }

  /**
   * A sink without tables sends rows where its settings say, so its identity is part of the name.
   */
  private String destination(ResolvedSink side) {
    return side.job().sink() + (sink.has(SinkTables.class) ? "" : " " + sink.catalog().identity());
  }

  /**
   * Names the transforms and rules. Rows that were copied with others are stale, and may be
   * unmasked.
   */
  private String variant(RowMapping mapping) {
    if (IntStream.range(0, mapping.targets().size()).allMatch(mapping::keepsValues)) {
      return "";
    }
    String mask =
        new String(CellTransform.keyedHash(stores.hashKey(job)).apply(new byte[0]), UTF_8);
    return TablePositions.VARIANT
        + LedgerText.digest(
            mapping.transforms()
                + mask
                + mapping.rules().stream().map(ValueRule::name).collect(joining()));
  }
}
