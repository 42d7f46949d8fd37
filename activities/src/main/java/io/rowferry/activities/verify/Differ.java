package io.rowferry.activities.verify;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.rowferry.activities.digest.Suspect;
import java.util.Iterator;

/** Walks both sides' sorted suspects, a key at a time. */
final class Differ {
  private final PeekingIterator<Suspect> source;
  private final PeekingIterator<Suspect> sink;
  private final boolean countsExtras;
  private final Findings findings;

  Differ(
      Iterator<Suspect> source, Iterator<Suspect> sink, boolean countsExtras, Findings findings) {
    this.source = Iterators.peekingIterator(source);
    this.sink = Iterators.peekingIterator(sink);
    this.countsExtras = countsExtras;
    this.findings = findings;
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

  private void match(Suspect first, Suspect second) {
    Suspect.Hash key = first.key();
    if (isAt(source, key) || isAt(sink, key)) {
      matchRepeated(first, second);
    } else if (first.refusedColumn().isPresent()) {
      findings.refused(first);
    } else if (Suspect.ORDER.compare(first, second) != 0) {
      findings.changed(first, second);
    }
  }

  /**
   * Rows that share a key cannot be told apart, so they are matched whole and their copies counted.
   */
  private void matchRepeated(Suspect first, Suspect second) {
    Suspect.Hash key = first.key();
    Suspect ours = first;
    Suspect theirs = second;
    while (ours != null || theirs != null) {
      int order = theirs == null ? -1 : ours == null ? 1 : Suspect.ORDER.compare(ours, theirs);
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

  private void onlyInSource(Suspect row, boolean entangled) {
    if (row.refusedColumn().isPresent()) {
      findings.refused(row);
    } else {
      findings.missing(row, entangled);
    }
  }

  /** A second row under one of the source's keys is wrong in any mode. */
  private void onlyInSink(Suspect row, boolean entangled) {
    if (countsExtras || entangled) {
      findings.extra(row, entangled);
    }
  }

  private static boolean isAt(PeekingIterator<Suspect> rows, Suspect.Hash key) {
    return rows.hasNext() && keyOf(rows).equals(key);
  }

  private static Suspect.Hash keyOf(PeekingIterator<Suspect> rows) {
    return requireNonNull(rows.peek()).key();
  }

  private static Suspect take(PeekingIterator<Suspect> rows) {
    return requireNonNull(rows.next());
  }
}
