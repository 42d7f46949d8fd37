package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Column;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Decides for each field of a document whether it goes to a column, is carried along or is skipped.
 * Not thread-safe.
 */
final class FieldSelection {
  /** The field is left out on purpose. */
  static final int SKIPPED = -1;

  /** The field has no column of its own, and is carried in {@link Column#REST}. */
  static final int OTHER = -2;

  private final Map<String, Integer> columnIndexes = new HashMap<>();
  private final Set<String> changed = new HashSet<>();
  private final byte[][] names;
  private final boolean hasRest;
  private final boolean strict;
  private int expectedIndex;

  FieldSelection(Selection selection) {
    List<Column> columns = selection.columns();
    hasRest = columns.contains(Column.REST);
    strict = !selection.seen().isEmpty();
    names = new byte[columns.size()][];
    selection.seen().forEach(name -> columnIndexes.put(name, SKIPPED));
    for (int index = 0; index < names.length; index++) {
      Column column = columns.get(index);
      boolean field = FieldType.isField(column);
      // A NUL never matches, because no field name can contain one.
      names[index] = (field ? column.name() : "\0").getBytes(UTF_8);
      if (field) {
        columnIndexes.put(column.name(), index);
      }
    }
    columnIndexes.forEach(
        (name, index) -> {
          if (index == SKIPPED || !columns.get(index).verbatim()) {
            changed.add(name.toLowerCase(Locale.ROOT));
          }
        });
  }

  /** Whether documents can be passed on unchanged. */
  boolean keepsAll() {
    return hasRest && !columnIndexes.containsValue(SKIPPED);
  }

  /**
   * Returns the field's column index, {@link #SKIPPED} or {@link #OTHER}. Throws if the field would
   * be lost without the job asking for that.
   */
  int columnIndex(BsonCursor field) {
    int index =
        expectedIndex < names.length && field.isNamed(names[expectedIndex])
            ? expectedIndex
            : lookUp(field);
    if (index >= 0) {
      expectedIndex = index + 1 < names.length - (hasRest ? 1 : 0) ? index + 1 : 0;
    }
    return index;
  }

  /**
   * Like {@link #columnIndex}, for a field whose name has already occurred in the same document.
   */
  int repeated(BsonCursor field) {
    if (strict && !hasRest) {
      throw StoreException.permanent("A document has the field " + field.name() + " twice.");
    }
    return hasRest ? OTHER : SKIPPED;
  }

  private int lookUp(BsonCursor field) {
    String name = field.name();
    Integer index = columnIndexes.get(name);
    if (index != null) {
      return index;
    }
    if (field.isId() ? !strict || GeneratedIds.isGenerated(field) : !strict && !hasRest) {
      return SKIPPED;
    }
    // A field that differs from a masked one only in letter case must not pass unmasked.
    if (hasRest && !field.isId() && !(strict && changed.contains(name.toLowerCase(Locale.ROOT)))) {
      return OTHER;
    }
    throw StoreException.permanent(
        "A document has the field "
            + name
            + ", which no sampled document has. Sample every document with --source-parameter sample=all, or name the fields in --source-columns.");
  }
}
