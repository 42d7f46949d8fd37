package io.rowferry.cdc.debezium;

import static java.util.Objects.requireNonNullElse;

import io.debezium.relational.Column;
import io.debezium.relational.Table;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.NumberedLabels;
import io.rowferry.connectors.type.ValueType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Corrects, or else reports, the values of one table that Debezium's envelopes would change. */
final class BinlogEnvelopeValues {
  /** Debezium has its labels from SHOW CREATE TABLE, which writes a question mark for an emoji. */
  private final Map<Integer, ValueType> labelled = new HashMap<>();

  private final List<Integer> dates = new ArrayList<>();
  private boolean labelsUnknown;

  /** {@code catalog} gives the present type of a column, by its name. */
  BinlogEnvelopeValues(Table table, Function<String, Optional<ValueType>> catalog) {
    for (int i = 0; i < table.columns().size(); i++) {
      Column column = table.columns().get(i);
      List<String> labels = requireNonNullElse(column.enumValues(), List.of());
      if (labels.stream().anyMatch(label -> label.contains("?"))) {
        Optional<ValueType> type =
            catalog
                .apply(column.name())
                .filter(now -> now.labels().size() >= labels.size())
                .filter(
                    now ->
                        NumberedLabels.digest(now.labels().subList(0, labels.size()))
                            .equals(NumberedLabels.digestOfLiterals(labels)));
        labelsUnknown |= type.isEmpty();
        if (type.isPresent()) {
          labelled.put(i, type.get());
        }
      } else if (column.typeName().matches("DATE|DATETIME|TIMESTAMP")) {
        dates.add(i);
      }
    }
  }

  /** Puts each label in place of its number, which Debezium accepts too. */
  Serializable @Nullable [] withLabels(Serializable @Nullable [] row) {
    if (row != null) {
      labelled.forEach(
          (column, type) -> {
            if (row[column] instanceof Number number) {
              row[column] = NumberedLabels.text(type, number.longValue());
            }
          });
    }
    return row;
  }

  /** Why the row's envelope is inexact, if it is. */
  Optional<String> loss(LogEntry.Row row) {
    if (labelsUnknown) {
      return Optional.of("A label with a question mark has changed since, so it may be inexact.");
    }
    for (int column : dates) {
      byte[] date = row.latest()[column];
      if (date != null
          && ((date[5] == '0' && date[6] == '0') || (date[8] == '0' && date[9] == '0'))) {
        return Optional.of("An envelope cannot hold a date whose month or day is zero.");
      }
    }
    return Optional.empty();
  }
}
