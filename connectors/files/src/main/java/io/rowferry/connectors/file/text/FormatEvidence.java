package io.rowferry.connectors.file.text;

import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Collects what a column's values reveal about which of two formats they use. */
final class FormatEvidence {
  private final Set<ValueFormat> shown = EnumSet.noneOf(ValueFormat.class);
  private @Nullable Ambiguity ambiguity;

  /** The first value that has a different meaning in each format. */
  record Ambiguity(String file, long line, String text) {}

  void show(ValueFormat valueFormat) {
    shown.add(valueFormat);
  }

  void ambiguity(String file, long line, String text) {
    if (ambiguity == null) {
      ambiguity = new Ambiguity(file, line, text);
    }
  }

  Set<ValueFormat> shown() {
    return shown;
  }

  boolean isUndecided() {
    return ambiguity != null && shown.isEmpty();
  }

  /**
   * Returns the column's own format. If its values reveal none, returns the format on which all
   * other columns agree.
   */
  ValueFormat valueFormat(Set<ValueFormat> ofAllColumns) {
    Set<ValueFormat> formats = shown.isEmpty() ? ofAllColumns : shown;
    return formats.size() == 1 ? formats.iterator().next() : ValueFormat.UNSPECIFIED;
  }

  Optional<Ambiguity> ambiguity() {
    return Optional.ofNullable(ambiguity);
  }
}
