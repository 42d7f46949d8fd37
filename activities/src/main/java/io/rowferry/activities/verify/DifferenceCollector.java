package io.rowferry.activities.verify;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.activities.digest.HashedRow;
import io.rowferry.activities.value.RowConverter;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Counts;
import io.rowferry.workflows.verify.Difference;
import io.rowferry.workflows.verify.TableDifferences;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Counts all of a table's differences, and lists the keys of the first few of each kind. */
final class DifferenceCollector implements DifferenceListener {
  private static final byte[] MASKED = "(masked)".getBytes(US_ASCII);

  private final TablePair pair;
  private final RowConverter converter;
  private final Set<String> masked;
  private final Map<Difference.Kind, List<Difference>> listed =
      new EnumMap<>(Difference.Kind.class);
  private Counts counts = Counts.NONE;

  DifferenceCollector(TablePair pair, RowConverter converter) {
    this.pair = pair;
    this.converter = converter;
    this.masked = pair.mapping().maskedSources();
  }

  @Override
  public void refused(HashedRow source) {
    add(Difference.Kind.REFUSED, source, source.refusedColumn().stream());
  }

  @Override
  public void missing(HashedRow source, boolean duplicateKey) {
    add(Difference.Kind.MISSING, source, IntStream.empty());
  }

  @Override
  public void extra(HashedRow sink, boolean duplicateKey) {
    add(Difference.Kind.EXTRA, sink, IntStream.empty());
  }

  @Override
  public void changed(HashedRow source, HashedRow sink) {
    add(Difference.Kind.CHANGED, source, source.differingColumns(sink));
  }

  Comparison result(TableComparer.Sizes sizes) {
    if (counts.total() == 0) {
      return Comparison.ofEqual(sizes.source(), sizes.sink());
    }
    // Alternate between the kinds, so that many differences of one kind do not hide the others.
    List<Difference> rows =
        IntStream.range(0, TableDifferences.MAX_LISTED)
            .boxed()
            .flatMap(
                place ->
                    listed.values().stream()
                        .filter(kind -> place < kind.size())
                        .map(kind -> kind.get(place)))
            .limit(TableDifferences.MAX_LISTED)
            .sorted(
                Comparator.comparing(Difference::kind)
                    .thenComparing(row -> row.key().length())
                    .thenComparing(Difference::key))
            .toList();
    return Comparison.of(
        new TableDifferences(
            pair.job().sourceLabel(),
            pair.job().sink().toString(),
            null,
            pair.mapping().key(),
            sizes.source(),
            sizes.sink(),
            counts,
            rows));
  }

  private void add(Difference.Kind kind, HashedRow row, IntStream columns) {
    counts = counts.plus(Counts.one(kind));
    List<Difference> rows = listed.computeIfAbsent(kind, first -> new ArrayList<>());
    if (!pair.mapping().key().isEmpty() && rows.size() < TableDifferences.MAX_LISTED) {
      rows.add(
          new Difference(
              kind,
              key(row, kind == Difference.Kind.EXTRA),
              columns.mapToObj(pair.mapping().targetNames()::get).toList()));
    }
  }

  /**
   * Formats the key. Masked columns of a sink-only row are hidden, as they may never have been
   * masked.
   */
  private String key(HashedRow row, boolean onlyInSink) {
    List<Column> sources = pair.mapping().selection().columns();
    RowBatch batch = new RowBatch(sources.size(), 1);
    for (int column = 0; column < sources.size(); column++) {
      batch.add(
          onlyInSink && masked.contains(sources.get(column).name()) ? MASKED : row.cell(column));
    }
    return converter.identify(batch, 0);
  }
}
