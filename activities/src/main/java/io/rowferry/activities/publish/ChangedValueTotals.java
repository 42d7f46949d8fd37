package io.rowferry.activities.publish;

import static java.util.stream.Collectors.joining;

import io.rowferry.activities.ledger.TableProgress;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.activities.value.ValueCleaner;
import io.rowferry.workflows.job.ValueRule;
import io.rowferry.workflows.run.ChangedValues;
import io.rowferry.workflows.run.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Adds up how many values the job's rules have changed, from the records of the chunks. */
final class ChangedValueTotals {
  private static final int MAX_NAMED = 20;

  private ChangedValueTotals() {}

  static List<ChangedValues> of(List<TableProgress> tables) {
    List<ChangedValues> totals = new ArrayList<>();
    for (TableProgress progress : tables) {
      RowMapping mapping = progress.table().rows().mapping();
      for (int i = 0; i < mapping.targets().size(); i++) {
        Optional<ValueCleaner> cleaner = mapping.cleaner(i);
        if (cleaner.isEmpty()) {
          continue;
        }
        String column = mapping.targets().get(i).name();
        // A key scan reads the same values a second time.
        long count =
            progress.chunks().entrySet().stream()
                .filter(chunk -> !progress.table().scansKeys(chunk.getKey()))
                .mapToLong(chunk -> chunk.getValue().changed().getOrDefault(column, 0L))
                .sum();
        if (count > 0) {
          totals.add(
              new ChangedValues(
                  progress.table().sink().toString(), column, cleaner.get().rule(), count));
        }
      }
    }
    return totals;
  }

  /** One warning for each rule that has changed something. */
  static List<String> warnings(List<ChangedValues> totals) {
    List<String> warnings = new ArrayList<>();
    for (ValueRule rule : ValueRule.values()) {
      List<ChangedValues> columns = totals.stream().filter(total -> total.rule() == rule).toList();
      if (!columns.isEmpty()) {
        warnings.add(
            Severity.DATA.warning(
                rule.flag()
                    + " changed "
                    + columns.stream().mapToLong(ChangedValues::count).sum()
                    + " value(s): "
                    + columns.stream()
                        .limit(MAX_NAMED)
                        .map(total -> total.count() + " in " + total.table() + "." + total.column())
                        .collect(joining(", "))
                    + (columns.size() > MAX_NAMED
                        ? ", and some in " + (columns.size() - MAX_NAMED) + " more column(s)."
                        : ".")));
      }
    }
    return warnings;
  }
}
