package io.rowferry.activities.ledger;

import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Counts;
import io.rowferry.workflows.verify.Difference;
import io.rowferry.workflows.verify.TableDifferences;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link Comparison} in the ledger. */
record StoredComparison(
    int tables,
    long sourceRows,
    long sinkRows,
    StoredCounts counts,
    int differingTables,
    List<StoredTableDifferences> differing,
    boolean snapshotLost) {
  record StoredCounts(long missing, long extra, long changed, long refused) {
    static StoredCounts of(Counts counts) {
      return new StoredCounts(counts.missing(), counts.extra(), counts.changed(), counts.refused());
    }

    Counts restore() {
      return new Counts(missing, extra, changed, refused);
    }
  }

  record StoredDifference(String kind, String key, List<String> columns) {}

  record StoredTableDifferences(
      String source,
      String sink,
      @Nullable String problem,
      List<String> key,
      long sourceRows,
      long sinkRows,
      StoredCounts counts,
      List<StoredDifference> listed) {
    static StoredTableDifferences of(TableDifferences table) {
      return new StoredTableDifferences(
          table.source(),
          table.sink(),
          table.problem(),
          table.key(),
          table.sourceRows(),
          table.sinkRows(),
          StoredCounts.of(table.counts()),
          LedgerFormat.each(
              table.listed(),
              row -> new StoredDifference(row.kind().name(), row.key(), row.columns())));
    }

    TableDifferences restore() {
      return new TableDifferences(
          source,
          sink,
          problem,
          key,
          sourceRows,
          sinkRows,
          counts.restore(),
          LedgerFormat.each(
              listed,
              row ->
                  new Difference(Difference.Kind.valueOf(row.kind()), row.key(), row.columns())));
    }
  }

  static StoredComparison of(Comparison found) {
    return new StoredComparison(
        found.tables(),
        found.sourceRows(),
        found.sinkRows(),
        StoredCounts.of(found.counts()),
        found.differingTables(),
        LedgerFormat.each(found.differing(), StoredTableDifferences::of),
        found.snapshotLost());
  }

  Comparison restore() {
    return new Comparison(
        tables,
        sourceRows,
        sinkRows,
        counts.restore(),
        differingTables,
        LedgerFormat.each(differing, StoredTableDifferences::restore),
        snapshotLost);
  }
}
