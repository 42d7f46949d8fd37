package io.rowferry.activities.assessment;

import io.rowferry.connectors.migration.MigrationPlan;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.migration.TableCopy;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.migration.Estimate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Estimates a migration's time. The rates are rounded from the benchmark in docs/performance.md.
 */
public final class DurationEstimate {
  private static final double ROWS_PER_SECOND = 170_000;
  private static final double BYTES_PER_SECOND = 80_000_000;

  /** These two are shares of the time that loading the table takes. */
  private static final double PER_INDEX = 0.2;

  private static final double VERIFICATION = 0.5;
  private static final double SECONDS_PER_OBJECT = 0.02;

  private DurationEstimate() {}

  /** {@code sizes} has the source's tables. */
  public static Estimate of(MigrationPlan plan, Map<TableName, Splitter.Size> sizes) {
    List<PlannedObject> objects =
        plan.objects().stream().filter(object -> object.outcome().reachesTarget()).toList();
    Map<TableName, Integer> indexes = new HashMap<>();
    objects.stream()
        .filter(object -> object.step(SchemaPhase.INDEXES).isPresent())
        .flatMap(object -> Stream.ofNullable(object.table()))
        .forEach(table -> indexes.merge(table, 1, Integer::sum));
    long rows = 0;
    long bytes = 0;
    double seconds = 1 + SECONDS_PER_OBJECT * objects.size();
    for (TableCopy table : plan.tables()) {
      Splitter.Size size = sizes.getOrDefault(table.source(), new Splitter.Size(0, 0));
      rows += size.rows();
      bytes += size.bytes();
      seconds +=
          Math.max(size.rows() / ROWS_PER_SECOND, size.bytes() / BYTES_PER_SECOND)
              * (1 + PER_INDEX * indexes.getOrDefault(table.target(), 0) + VERIFICATION);
    }
    return new Estimate(rows, bytes, (long) Math.ceil(seconds));
  }
}
