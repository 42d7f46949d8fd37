package io.rowferry.activities.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.activities.ledger.TableMarks;
import io.rowferry.activities.step.Stores;
import io.rowferry.activities.value.CellTransform;
import io.rowferry.activities.value.Conversion;
import io.rowferry.activities.value.Mapping;
import io.rowferry.activities.value.RefusedValue;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import io.rowferry.workflows.job.IncrementalSpec;
import io.rowferry.workflows.job.Job;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where an incremental run starts reading, and what it will remember. */
final class Watermarks {
  private static final long DEFAULT_LOOKBACK = 600;

  /** No zone is further ahead of UTC. */
  private static final int HOURS_AHEAD = 14;

  private static final int HOURS_BEHIND = 12;

  private static final ValueType MOMENT = ValueType.precise(Kind.INSTANT, 9);
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  private final Job job;
  private final SourceSession source;
  private final SinkSession sink;
  private final Stores stores;

  /** Either part is null where there is nothing to start from, or nothing to remember. */
  record Window(Selection.@Nullable Since since, TablePlan.@Nullable Watermark next) {}

  Watermarks(Job job, SourceSession source, SinkSession sink, Stores stores) {
    this.job = job;
    this.source = source;
    this.sink = sink;
    this.stores = stores;
  }

  /**
   * The highest value is read before any row is, so every row at or under it that is committed gets
   * copied.
   */
  Window of(SinkSide side) {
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
    Optional<String> highest =
        source
            .highest(selection, column, ceiling(kind))
            .filter(value -> isNumber(value) || moment(value).isPresent());
    Selection.Since since = null;
    if (spec.watermarkValue() != null) {
      since = new Selection.Since(column, given(spec.watermarkValue(), column), false);
    } else if (side.design() == null
        && side.additions().isEmpty()
        && sink.records().exist()
        && !(sink.abilities().contains(Ability.TABLES)
            && sink.tables().isEmpty(side.job().sink()))) {
      since =
          new TableMarks(sink)
              .watermark(side.job().sink(), name)
              .map(
                  value ->
                      behind(value, kind, requireNonNullElse(spec.lookback(), DEFAULT_LOOKBACK)))
              .filter(start -> highest.isPresent() && !isBelow(highest.get(), start))
              .map(start -> new Selection.Since(column, start, true))
              .orElse(null);
    }
    return new Window(
        since, highest.map(value -> new TablePlan.Watermark(name, value)).orElse(null));
  }

  /** A sink with no tables sends rows where its settings say, whatever the job calls them. */
  private String destination(SinkSide side) {
    return side.job().sink()
        + (sink.abilities().contains(Ability.TABLES) ? "" : " " + sink.catalog().identity());
  }

  /**
   * A source that was restored, or whose counter began again, has all its rows below the start. The
   * run would read none of them, and then remember them as copied.
   */
  private static boolean isBelow(String highest, String start) {
    if (isNumber(highest) || isNumber(start)) {
      return isNumber(highest) != isNumber(start)
          || new BigDecimal(highest).compareTo(new BigDecimal(start)) < 0;
    }
    return moment(highest).orElseThrow().compareTo(moment(start).orElseThrow()) < 0;
  }

  /** Rows that were copied under other transforms are stale, and perhaps not masked. */
  private String variant(Mapping mapping) {
    if (mapping.transforms().stream().allMatch(List::isEmpty)) {
      return "";
    }
    String mask =
        new String(CellTransform.keyedHash(stores.hashKey(job)).apply(new byte[0]), UTF_8);
    return TableMarks.VARIANT + LedgerText.digest(mapping.transforms() + mask);
  }

  /** One row dated far ahead must not carry the watermark past every change to come. */
  private static @Nullable String ceiling(Kind kind) {
    boolean dated =
        kind == Kind.TEXT || kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.INSTANT;
    return dated
        ? LocalDateTime.now(ZoneOffset.UTC)
            .plusHours(kind == Kind.INSTANT ? 0 : HOURS_AHEAD)
            .plusSeconds(1)
            .format(SECONDS)
        : null;
  }

  private static String behind(String value, Kind kind, long lookback) {
    if (isNumber(value)) {
      return new BigDecimal(value).subtract(BigDecimal.valueOf(lookback)).toPlainString();
    }
    LocalDateTime start =
        LocalDateTime.parse(moment(value).orElseThrow().replace(' ', 'T')).minusSeconds(lookback);
    // Text with an offset compares by its wall clock, and a later row's may be that far behind.
    if (value.matches(".*:.*[+-][\\d:]+")) {
      start = start.minusHours(HOURS_BEHIND);
    }
    if (start.getYear() < 1) {
      return "0001-01-01";
    }
    // Text in SQLite compares as text, where a date alone sorts before any time of that day.
    return kind == Kind.DATE || !value.contains(":")
        ? start.toLocalDate().toString()
        : start.format(SECONDS);
  }

  private static String given(String value, Column column) {
    Kind kind = column.type().kind();
    boolean numeric = kind == Kind.INTEGER || kind == Kind.DECIMAL;
    if (column.type().has(Trait.LOOSE) || (numeric && isNumber(value))) {
      return value;
    }
    return moment(value)
        .filter(moment -> !numeric)
        .orElseThrow(
            () ->
                StoreException.permanent(
                    "The watermark value '"
                        + value
                        + "' is not "
                        + (numeric ? "a number." : "a date such as 2024-05-06 07:08:09.")));
  }

  private static boolean isNumber(String value) {
    return value.matches("-?\\d+(\\.\\d+)?");
  }

  private static Optional<String> moment(String value) {
    try {
      return Optional.of(
          new String(
              Conversion.between(ValueType.of(Kind.TEXT), MOMENT)
                  .orElseThrow()
                  .exact()
                  .apply(value.getBytes(UTF_8)),
              UTF_8));
    } catch (RefusedValue notAMoment) {
      return Optional.empty();
    }
  }
}
