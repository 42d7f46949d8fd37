package io.rowferry.activities.verify;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.rowferry.activities.digest.HashedRow;
import java.util.Iterator;

/** Merges the sorted rows of source and sink by key, and reports the differences. */
final class RowDiffer {
  private final PeekingIterator<HashedRow> source;
  private final PeekingIterator<HashedRow> sink;
  private final boolean countsExtras;
  private final DifferenceListener listener;

  RowDiffer(
      Iterator<HashedRow> source,
      Iterator<HashedRow> sink,
      boolean countsExtras,
      DifferenceListener listener) {
    this.source = Iterators.peekingIterator(source);
    this.sink = Iterators.peekingIterator(sink);
    this.countsExtras = countsExtras;
    this.listener = listener;
  }

  void run() {
    while (source.hasNext() || sink.hasNext()) {
      int order =
          !sink.hasNext() ? -1 : !source.hasNext() ? 1 : keyOf(source).compareTo(keyOf(sink));
      if (order < 0) {
        onlyInSource(take(source), false);
      } else if (order > 0) {
        onlyInSink(take(sink), false);
      } else {
        match(take(source), take(sink));
      }
    }
  }

  private void match(HashedRow first, HashedRow second) {
    HashedRow.Hash key = first.key();
    if (isAt(source, key) || isAt(sink, key)) {
      matchRepeated(first, second);
    } else if (first.refusedColumn().isPresent()) {
      listener.refused(first);
    } else if (HashedRow.ORDER.compare(first, second) != 0) {
      listener.changed(first, second);
    }
  }

  /** Rows that share a key cannot be paired by it, so they are matched by all their values. */
  private void matchRepeated(HashedRow first, HashedRow second) {
    HashedRow.Hash key = first.key();
    HashedRow ours = first;
    HashedRow theirs = second;
    while (ours != null || theirs != null) {
      int order = theirs == null ? -1 : ours == null ? 1 : HashedRow.ORDER.compare(ours, theirs);
      if (order < 0) {
        onlyInSource(requireNonNull(ours), first.isKeyed());
      } else if (order > 0) {
        onlyInSink(requireNonNull(theirs), first.isKeyed());
      }
      if (order <= 0) {
        ours = isAt(source, key) ? take(source) : null;
      }
      if (order >= 0) {
        theirs = isAt(sink, key) ? take(sink) : null;
      }
    }
  }

  private void onlyInSource(HashedRow row, boolean duplicateKey) {
    if (row.refusedColumn().isPresent()) {
      listener.refused(row);
    } else {
      listener.missing(row, duplicateKey);
    }
  }

  /** A second row with one of the source's keys is a difference in every mode. */
  private void onlyInSink(HashedRow row, boolean duplicateKey) {
    if (countsExtras || duplicateKey) {
      listener.extra(row, duplicateKey);
    }
  }

  private static boolean isAt(PeekingIterator<HashedRow> rows, HashedRow.Hash key) {
    return rows.hasNext() && keyOf(rows).equals(key);
  }

  private static HashedRow.Hash keyOf(PeekingIterator<HashedRow> rows) {
    return requireNonNull(rows.peek()).key();
  }

  private static HashedRow take(PeekingIterator<HashedRow> rows) {
    return requireNonNull(rows.next());
  }
}
