package io.rowferry.connectors.sql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import org.jspecify.annotations.Nullable;

/** Reads text from a database that stores UTF-16, and so can hold an unpaired surrogate. */
public final class Utf16Cells {
  private Utf16Cells() {}

  /**
   * Adds the text to the batch, and fails on an unpaired surrogate. {@link RowBatch#addText} alone
   * would replace it with a question mark.
   */
  public static void add(RowBatch batch, Column column, @Nullable String text) {
    for (int i = 0; text != null && i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && Character.isBmpCodePoint(text.codePointAt(i++))) {
        throw StoreException.permanent(
            "Column "
                + column.name()
                + " holds half of a UTF-16 surrogate pair, which is not a valid character. Fix the value, or select the column as bytes.");
      }
    }
    batch.addText(text);
  }
}
