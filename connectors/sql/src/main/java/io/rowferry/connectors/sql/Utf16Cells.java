package io.rowferry.connectors.sql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import org.jspecify.annotations.Nullable;

/** For a store that keeps text as UTF-16, where half of a surrogate pair can stand alone. */
public final class Utf16Cells {
  private Utf16Cells() {}

  /** Adds the text, which {@link RowBatch#addText} would give a question mark for such a half. */
  public static void add(RowBatch batch, Column column, @Nullable String text) {
    for (int i = 0; text != null && i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && Character.isBmpCodePoint(text.codePointAt(i++))) {
        throw StoreException.permanent(
            "Column "
                + column.name()
                + " holds half of a UTF-16 surrogate pair, which is no character. Mend the value, or select the column as bytes.");
      }
    }
    batch.addText(text);
  }
}
