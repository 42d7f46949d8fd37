package io.rowferry.connectors.file;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Applies a numeric or date watermark row by row, because a file cannot run a query. */
public final class WatermarkFilter {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
  private static final Pattern TIMESTAMP =
      Pattern.compile("(\\d{4,}-\\d\\d-\\d\\d)(?: (\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?))?");

  private WatermarkFilter() {}

  /**
   * Keeps the rows after the watermark. The input has {@code kept} columns and then the watermark
   * column, which is removed.
   */
  public static RowStream rowsSince(
      Selection.Since since, RowStream rows, int kept, int batchRows) {
    BigDecimal start = sortKey(since.value()).orElseThrow();
    RowBatch later = new RowBatch(kept, batchRows);
    return new RowStream() {
      @Override
      public @Nullable RowBatch next() {
        RowBatch batch = rows.next();
        if (batch == null) {
          return null;
        }
        later.clear();
        for (int row = 0; row < batch.rows(); row++) {
          String value = batch.text(row, kept);
          // Pass on a value that cannot be compared, so that the sink's checks see it.
          int order =
              value == null ? 0 : sortKey(value).map(sortKey -> sortKey.compareTo(start)).orElse(1);
          if (order > 0 || (order == 0 && since.inclusive())) {
            later.addRow(batch, row);
          }
        }
        return later;
      }

      @Override
      public long skipped() {
        return rows.skipped();
      }
    };
  }

  /** Implements {@link SourceSession#highest} by reading the whole column. */
  public static Optional<String> highest(
      SourceSession source, Selection selection, Column column, @Nullable String ceiling) {
    RowStream rows =
        source.read(
            selection.withSince(null).withColumns(List.of(column)),
            ChunkPlan.EVERYTHING,
            RowBatch.DEFAULT_ROWS);
    Optional<BigDecimal> limit = Optional.ofNullable(ceiling).flatMap(WatermarkFilter::sortKey);
    TreeMap<BigDecimal, String> best = new TreeMap<>();
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      for (int row = 0; row < batch.rows(); row++) {
        String value = requireNonNullElse(batch.text(row, 0), "");
        sortKey(value)
            .filter(sortKey -> sortKey.compareTo(limit.orElse(sortKey)) <= 0)
            .ifPresent(sortKey -> best.put(sortKey, value));
        if (best.size() > 1) {
          best.pollFirstEntry();
        }
      }
    }
    return best.values().stream().findAny();
  }

  private static Optional<BigDecimal> sortKey(String value) {
    Matcher timestamp = TIMESTAMP.matcher(value);
    if (timestamp.matches()) {
      String digits = timestamp.group(1) + requireNonNullElse(timestamp.group(2), "000000");
      return Optional.of(new BigDecimal(digits.replace("-", "").replace(":", "")));
    }
    return NUMBER.matcher(value).matches() ? Optional.of(new BigDecimal(value)) : Optional.empty();
  }
}
