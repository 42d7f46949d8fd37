package io.rowferry.connectors.postgres;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Refuses text that PostgreSQL would silently truncate when it parses a range or array of dates or
 * times.
 */
final class LossyTextCheck {
  private static final String SEVENTH_DIGIT = "\\.\\d{6}0*[1-9]";
  private static final String OFFSET = ":\\d\\d(\\.\\d+)? ?[+-][0:]*[1-9]";
  private static final Pattern FOR_DATES = Pattern.compile("\\d[ T](?=\\d+:)[0:.]*[1-9]");
  private static final Pattern FOR_NO_ZONE = Pattern.compile(OFFSET + "|" + SEVENTH_DIGIT);
  private static final Pattern FOR_ZONE = Pattern.compile(SEVENTH_DIGIT);

  private final List<Column> columns;
  private final Map<Integer, Pattern> dropped = new HashMap<>();

  LossyTextCheck(List<Column> columns) {
    this.columns = columns;
    for (int i = 0; i < columns.size(); i++) {
      int index = i;
      if (!columns.get(i).verbatim() && columns.get(i).type().kind() == Kind.OTHER) {
        dropped(columns.get(i).nativeType()).ifPresent(part -> dropped.put(index, part));
      }
    }
  }

  /** Whether the type may drop a time of day or an offset. */
  static boolean mayDrop(String type) {
    return dropped(type).filter(part -> !part.equals(FOR_ZONE)).isPresent();
  }

  void check(RowBatch batch) {
    dropped.forEach(
        (index, part) -> {
          Column column = columns.get(index);
          for (int row = 0; row < batch.rows(); row++) {
            String text = batch.text(row, index);
            if (text != null && part.matcher(text).find()) {
              throw StoreException.badRow(
                  "The type "
                      + column.nativeType()
                      + " would drop the value's time of day, offset or last fractional digits.",
                  column.name());
            }
          }
        });
  }

  private static Optional<Pattern> dropped(String type) {
    if (type.matches("date(multi)?range.*")) {
      return Optional.of(FOR_DATES);
    }
    if (type.matches("ts(multi)?range.*|time.* without time zone\\[]")) {
      return Optional.of(FOR_NO_ZONE);
    }
    return Optional.of(FOR_ZONE).filter(any -> type.matches("tstz.*|time.*|interval.*"));
  }
}
