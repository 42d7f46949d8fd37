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

/** Says, for each field of a document, what a selection does with it. For one thread. */
final class FieldSelection {
  /** Left out on purpose. */
  static final int SKIPPED = -1;

  /** For {@link Column#REST} to carry. */
  static final int OTHER = -2;

  private final Map<String, Integer> places = new HashMap<>();
  private final Set<String> changed = new HashSet<>();
  private final byte[][] names;
  private final boolean hasRest;
  private final boolean strict;
  private int likely;

  FieldSelection(Selection selection) {
    List<Column> columns = selection.columns();
    hasRest = columns.contains(Column.REST);
    strict = !selection.seen().isEmpty();
    names = new byte[columns.size()][];
    selection.seen().forEach(name -> places.put(name, SKIPPED));
    for (int place = 0; place < names.length; place++) {
      Column column = columns.get(place);
      boolean field = FieldType.isField(column);
      // No field has a NUL in its name.
      names[place] = (field ? column.name() : "\0").getBytes(UTF_8);
      if (field) {
        places.put(column.name(), place);
      }
    }
    places.forEach(
        (name, place) -> {
          if (place == SKIPPED || !columns.get(place).verbatim()) {
            changed.add(name.toLowerCase(Locale.ROOT));
          }
        });
  }

  /** Whether a document is wanted just as it is. */
  boolean keepsAll() {
    return hasRest && !places.containsValue(SKIPPED);
  }

  /** The field's column, or one of the constants. Throws for a field that would be lost unasked. */
  int place(BsonCursor field) {
    int place = likely < names.length && field.isNamed(names[likely]) ? likely : lookUp(field);
    if (place >= 0) {
      likely = place + 1 < names.length - (hasRest ? 1 : 0) ? place + 1 : 0;
    }
    return place;
  }

  /** The same for a field whose name its document has had before. */
  int repeated(BsonCursor field) {
    if (strict && !hasRest) {
      throw StoreException.permanent("A document has the field " + field.name() + " twice.");
    }
    return hasRest ? OTHER : SKIPPED;
  }

  private int lookUp(BsonCursor field) {
    String name = field.name();
    Integer place = places.get(name);
    if (place != null) {
      return place;
    }
    if (field.isId() ? !strict || GeneratedIds.isMade(field) : !strict && !hasRest) {
      return SKIPPED;
    }
    // A mask holds for every letter case of its field's name.
    if (hasRest && !field.isId() && !(strict && changed.contains(name.toLowerCase(Locale.ROOT)))) {
      return OTHER;
    }
    throw StoreException.permanent(
        "A document has the field "
            + name
            + ", which no sampled document has. Have every document sampled with --source-parameter sample=all, or name the fields in --source-columns.");
  }
}
