package io.rowferry.connectors.file;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.Selection;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compares a column of numbers or dates row by row, since a file has no query to do it. */
final class WatermarkFilter {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
  private static final Pattern MOMENT =
      Pattern.compile("(\\d{4,}-\\d\\d-\\d\\d)(?: (\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?))?");

  private WatermarkFilter() {}

  /** The rows have the watermark's column after the {@code kept} others, and lose it. */
  static RowStream rowsSince(Selection.Since since, RowStream rows, int kept, int batchRows) {
    BigDecimal start = rank(since.value()).orElseThrow();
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
          // A value that has no rank is let through, for the sink to judge.
          int order = value == null ? 0 : rank(value).map(rank -> rank.compareTo(start)).orElse(1);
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

  static Optional<String> highest(RowStream rows, @Nullable String ceiling) {
    Optional<BigDecimal> most = Optional.ofNullable(ceiling).flatMap(WatermarkFilter::rank);
    TreeMap<BigDecimal, String> best = new TreeMap<>();
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      for (int row = 0; row < batch.rows(); row++) {
        String value = requireNonNullElse(batch.text(row, 0), "");
        rank(value)
            .filter(rank -> rank.compareTo(most.orElse(rank)) <= 0)
            .ifPresent(rank -> best.put(rank, value));
        if (best.size() > 1) {
          best.pollFirstEntry();
        }
      }
    }
    return best.values().stream().findAny();
  }

  private static Optional<BigDecimal> rank(String value) {
    Matcher moment = MOMENT.matcher(value);
    if (moment.matches()) {
      String digits = moment.group(1) + requireNonNullElse(moment.group(2), "000000");
      return Optional.of(new BigDecimal(digits.replace("-", "").replace(":", "")));
    }
    return NUMBER.matcher(value).matches() ? Optional.of(new BigDecimal(value)) : Optional.empty();
  }
}
