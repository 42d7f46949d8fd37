package io.rowferry.connectors.file.text;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.Optional;

/** Reads one column's values as dates, with the day first and with the month first at once. */
final class DateFormatInference {
  /** The most that every store keeps. */
  static final int MOST_FRACTION = 6;

  private final FormatEvidence evidence = new FormatEvidence();
  private boolean timed;
  private boolean zoned;
  private boolean unzoned;

  FormatEvidence evidence() {
    return evidence;
  }

  /** False once the values cannot all be dates. */
  boolean add(String file, RecordFields fields, int index, boolean isoOnly) {
    byte[] data = fields.data();
    int from = fields.start(index);
    int end = DateText.beforeUtc(data, from, fields.end(index));
    if (end - from <= DateText.SECONDS_LENGTH + 1 + MOST_FRACTION
        && DateText.isIso(data, from, end)) {
      return add(end - from > DateText.DATE_LENGTH, end < fields.end(index));
    }
    String field = fields.text(index);
    String text = field.strip();
    Optional<DateText.Moment> dayFirst = DateText.parse(text, ValueFormat.DAY_FIRST);
    Optional<DateText.Moment> monthFirst =
        DateText.isUnordered(text) ? DateText.parse(text, ValueFormat.MONTH_FIRST) : dayFirst;
    if (dayFirst.isPresent() != monthFirst.isPresent()) {
      evidence.show(dayFirst.isPresent() ? ValueFormat.DAY_FIRST : ValueFormat.MONTH_FIRST);
    } else if (!dayFirst.equals(monthFirst)) {
      evidence.doubt(file, fields.line(), text);
    }
    Optional<DateText.Moment> moment = dayFirst.or(() -> monthFirst);
    return moment.isPresent()
        && text.equals(field)
        && (!isoOnly || text.matches("\\d{4}-\\d\\d-\\d\\d.*"))
        && moment.get().fraction().length() <= MOST_FRACTION
        && add(moment.get().timed(), moment.get().zone() != null);
  }

  ValueType type() {
    return timed
        ? ValueType.precise(zoned ? Kind.INSTANT : Kind.TIMESTAMP, MOST_FRACTION)
        : ValueType.of(Kind.DATE);
  }

  private boolean add(boolean withTime, boolean withZone) {
    timed |= withTime;
    zoned |= withZone;
    unzoned |= !withZone;
    return !(zoned && unzoned) && evidence.shown().size() < 2;
  }
}
