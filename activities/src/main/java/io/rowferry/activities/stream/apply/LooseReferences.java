package io.rowferry.activities.stream.apply;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.sink.ReferencingRows;
import io.rowferry.connectors.source.CollationKeys;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values of one foreign key that may find their parent only by the source's collation, such as
 * one that ignores accents. In the replica these values have no parent. It reads them once, and
 * from then on looks only at the rows that are written.
 */
final class LooseReferences {
  /** Values stay known after their rows are gone, so the table is read again after this many. */
  private static final int MAX_ADDED = 50_000;

  /** All the values are kept in memory. */
  private static final int MAX_READ = 100_000;

  private final ApplyContext shared;
  private final TableApplier child;
  private final ForeignKey key;
  private final ReferencingRows.Reference replica;

  /** The places of the key's text columns that the replica may compare differently. */
  private final List<Integer> texts;

  /** The texts of those columns, by their keys in the source's collations. */
  private final SetMultimap<List<String>, List<String>> known = LinkedHashMultimap.create();

  private final List<LogEntry.Row> written = new ArrayList<>();
  private int limit;

  LooseReferences(
      ApplyContext shared, TableApplier child, ForeignKey key, ReferencingRows.Reference replica) {
    this.shared = shared;
    this.child = child;
    this.key = key;
    this.replica = replica;
    texts = IntStream.range(0, key.columns().size()).filter(this::mayDiffer).boxed().toList();
    readAll();
  }

  /** Call it for each row of the key's own table that is about to be written. */
  void written(LogEntry.Row row) {
    if (!texts.isEmpty() && row.after() != null) {
      written.add(row);
    }
  }

  /** Looks at those rows, once the replica has them. */
  void refresh() {
    if (known.size() > limit) {
      readAll();
    } else if (!written.isEmpty()) {
      int place = texts.get(0);
      written.stream()
          .collect(groupingBy(LogEntry.Row::layout))
          .forEach(
              (layout, rows) ->
                  remember(
                      rows()
                          .orphans(
                              replica,
                              replica.columns().get(place),
                              child
                                  .converter(layout, List.of(key.columns().get(place)))
                                  .holdable(
                                      rows.stream()
                                          .map(row -> requireNonNull(row.after()))
                                          .toList()))));
    }
    written.clear();
  }

  /** The values of an action, with the other spellings that the source takes for the same. */
  record Spellings(RowBatch before, @Nullable RowBatch after) {}

  /** {@code after} has a new value for each of those {@code before}, or is null for a delete. */
  Spellings of(RowBatch before, @Nullable RowBatch after) {
    if (after != null) {
      // A row that has the parent's new spelling already does not look like an orphan.
      remember(after);
    }
    if (known.isEmpty()) {
      return new Spellings(before, after);
    }
    Spellings all = new Spellings(batch(before), after == null ? null : batch(after));
    List<List<String>> keys = collationKeys(before);
    for (int row = 0; row < before.rows(); row++) {
      List<String> own = spelling(before, row);
      add(all, before, after, row, own);
      for (List<String> other : known.get(keys.get(row))) {
        if (!other.equals(own) && !hasNull(before, row)) {
          add(all, before, after, row, other);
        }
      }
    }
    return all;
  }

  private void add(
      Spellings to, RowBatch before, @Nullable RowBatch after, int row, List<String> spelling) {
    for (int column = 0; column < before.columns(); column++) {
      int place = texts.indexOf(column);
      to.before()
          .add(
              place < 0 || before.isNull(row, column)
                  ? before.cell(row, column)
                  : spelling.get(place).getBytes(UTF_8));
    }
    if (after != null) {
      requireNonNull(to.after()).addRow(after, row);
    }
  }

  private void readAll() {
    known.clear();
    if (!texts.isEmpty()) {
      RowBatch orphans = rows().orphans(replica, MAX_READ + 1);
      if (orphans.rows() > MAX_READ) {
        throw StoreException.permanent(
            "More than %d values of the foreign key %s in %s have no parent in the target, so Rowferry cannot tell which rows its action reaches. Delete or correct such rows in the source, and run the migration once with --reload %3$s."
                .formatted(MAX_READ, key.name(), key.table()));
      }
      remember(orphans);
    }
    limit = known.size() + MAX_ADDED;
  }

  private void remember(RowBatch values) {
    if (texts.isEmpty() || values.rows() == 0) {
      return;
    }
    List<List<String>> keys = collationKeys(values);
    for (int row = 0; row < values.rows(); row++) {
      if (!hasNull(values, row)) {
        known.put(keys.get(row), spelling(values, row));
      }
    }
  }

  private List<List<String>> collationKeys(RowBatch values) {
    List<List<String>> spellings =
        IntStream.range(0, values.rows()).mapToObj(row -> spelling(values, row)).toList();
    List<List<String>> byColumn =
        shared
            .context()
            .reading(
                session ->
                    IntStream.range(0, texts.size())
                        .mapToObj(
                            i ->
                                session
                                    .get(CollationKeys.class)
                                    .of(
                                        inSource(texts.get(i)),
                                        spellings.stream().map(row -> row.get(i)).toList()))
                        .toList());
    return IntStream.range(0, values.rows())
        .mapToObj(row -> byColumn.stream().map(keys -> keys.get(row)).toList())
        .toList();
  }

  /** A NULL, which refers to nothing, is given as an empty text. */
  private List<String> spelling(RowBatch values, int row) {
    return texts.stream()
        .map(column -> values.isNull(row, column) ? "" : requireNonNull(values.text(row, column)))
        .toList();
  }

  private static boolean hasNull(RowBatch values, int row) {
    return IntStream.range(0, values.columns()).anyMatch(column -> values.isNull(row, column));
  }

  private static RowBatch batch(RowBatch like) {
    return new RowBatch(like.columns(), like.rows());
  }

  private boolean mayDiffer(int place) {
    Column column = inSource(place);
    return column.type().kind() == Kind.TEXT
        && column.type().labels().isEmpty()
        && !column.nativeType().equals(replica.columns().get(place).nativeType());
  }

  private Column inSource(int place) {
    return child.replicated().source().table().column(key.columns().get(place)).orElseThrow();
  }

  private ReferencingRows rows() {
    return shared.sink().get(ReferencingRows.class);
  }
}
