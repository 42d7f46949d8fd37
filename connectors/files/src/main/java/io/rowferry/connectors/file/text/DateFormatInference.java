package io.rowferry.connectors.file.text;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.Optional;

/**
 * Infers whether a column holds dates, and in which order, by parsing each value both day first and
 * month first.
 */
final class DateFormatInference {
  /** The number of fractional digits that every store can keep. */
  static final int MAX_FRACTION_DIGITS = 6;

  private final FormatEvidence evidence = new FormatEvidence();
  private boolean timed;
  private boolean zoned;
  private boolean unzoned;

  FormatEvidence evidence() {
    return evidence;
  }

  /** Returns false once the values cannot all be dates. */
  boolean add(String file, RecordFields fields, int index, boolean isoOnly) {
    byte[] data = fields.data();
    int from = fields.start(index);
    int end = DateText.beforeUtc(data, from, fields.end(index));
    if (end - from <= DateText.SECONDS_LENGTH + 1 + MAX_FRACTION_DIGITS
        && DateText.isIso(data, from, end)) {
      return add(end - from > DateText.DATE_LENGTH, end < fields.end(index));
    }
    String field = fields.text(index);
    String text = field.strip();
    Optional<DateText.ParsedDate> dayFirst = DateText.parse(text, ValueFormat.DAY_FIRST);
    Optional<DateText.ParsedDate> monthFirst =
        DateText.isUnordered(text) ? DateText.parse(text, ValueFormat.MONTH_FIRST) : dayFirst;
    if (dayFirst.isPresent() != monthFirst.isPresent()) {
      evidence.show(dayFirst.isPresent() ? ValueFormat.DAY_FIRST : ValueFormat.MONTH_FIRST);
    } else if (!dayFirst.equals(monthFirst)) {
      evidence.ambiguity(file, fields.line(), text);
    }
    Optional<DateText.ParsedDate> date = dayFirst.or(() -> monthFirst);
    return date.isPresent()
        && text.equals(field)
        && (!isoOnly || text.matches("\\d{4}-\\d\\d-\\d\\d.*"))
        && date.get().fraction().length() <= MAX_FRACTION_DIGITS
        && add(date.get().timed(), date.get().zone() != null);
  }

  ValueType type() {
    return timed
        ? ValueType.precise(zoned ? Kind.INSTANT : Kind.TIMESTAMP, MAX_FRACTION_DIGITS)
        : ValueType.of(Kind.DATE);
  }

  private boolean add(boolean withTime, boolean withZone) {
    timed |= withTime;
    zoned |= withZone;
    unzoned |= !withZone;
    return !(zoned && unzoned) && evidence.shown().size() < 2;
  }
}
