package io.rowferry.workflows.verify;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The result of comparing some tables. The numbers cover everything; the lists are limited.
 *
 * @param differing the first of the {@code differingTables}
 * @param snapshotLost whether the verification followed a copy, and had to compare with the
 *     source's present rows because the copy's snapshot was lost
 */
public record Comparison(
    int tables,
    long sourceRows,
    long sinkRows,
    Counts counts,
    int differingTables,
    List<TableDifferences> differing,
    boolean snapshotLost) {
  public static final Comparison NONE = new Comparison(0, 0, 0, Counts.NONE, 0, List.of());

  private static final int MAX_TABLES = 200;

  /** The limit for all listed rows together, so that many steps' results fit in one history. */
  private static final int MAX_CHARACTERS = 100_000;

  private static final int CHARACTERS_AROUND_ROW = 40;

  public Comparison(
      int tables,
      long sourceRows,
      long sinkRows,
      Counts counts,
      int differingTables,
      List<TableDifferences> differing) {
    this(tables, sourceRows, sinkRows, counts, differingTables, differing, false);
  }

  public Comparison withSnapshotLost() {
    return new Comparison(tables, sourceRows, sinkRows, counts, differingTables, differing, true);
  }

  public static Comparison ofEqual(long sourceRows, long sinkRows) {
    return new Comparison(1, sourceRows, sinkRows, Counts.NONE, 0, List.of());
  }

  public static Comparison of(TableDifferences table) {
    return new Comparison(
        1, table.sourceRows(), table.sinkRows(), table.counts(), 1, bounded(Stream.of(table)));
  }

  public Comparison plus(Comparison other) {
    return new Comparison(
        tables + other.tables,
        sourceRows + other.sourceRows,
        sinkRows + other.sinkRows,
        counts.plus(other.counts),
        differingTables + other.differingTables,
        other.differing.isEmpty()
            ? differing
            : bounded(Stream.concat(differing.stream(), other.differing.stream())),
        snapshotLost || other.snapshotLost);
  }

  private static List<TableDifferences> bounded(Stream<TableDifferences> all) {
    List<TableDifferences> kept = new ArrayList<>();
    int remaining = MAX_CHARACTERS;
    for (TableDifferences table :
        all.sorted(Comparator.comparing(TableDifferences::sink)).limit(MAX_TABLES).toList()) {
      List<Difference> listed = new ArrayList<>();
      for (Difference row : table.listed()) {
        remaining -= CHARACTERS_AROUND_ROW + row.key().length() + row.columns().toString().length();
        if (remaining >= 0) {
          listed.add(row);
        }
      }
      kept.add(table.withListed(listed));
    }
    return kept;
  }
}
