package io.rowferry.connectors.file.text;

import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a column's values say about which of two styles it is in. */
final class FormatEvidence {
  private final Set<ValueFormat> shown = EnumSet.noneOf(ValueFormat.class);
  private @Nullable Doubt doubt;

  /** The first value that has a meaning in each style. */
  record Doubt(String file, long line, String text) {}

  void show(ValueFormat style) {
    shown.add(style);
  }

  void doubt(String file, long line, String text) {
    if (doubt == null) {
      doubt = new Doubt(file, line, text);
    }
  }

  Set<ValueFormat> shown() {
    return shown;
  }

  boolean isOpen() {
    return doubt != null && shown.isEmpty();
  }

  /** The column's own; for one that shows none, the style in which all the others agree. */
  ValueFormat style(Set<ValueFormat> ofAllColumns) {
    Set<ValueFormat> styles = shown.isEmpty() ? ofAllColumns : shown;
    return styles.size() == 1 ? styles.iterator().next() : ValueFormat.USUAL;
  }

  Optional<Doubt> doubt() {
    return Optional.ofNullable(doubt);
  }
}
