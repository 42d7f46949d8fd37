package io.rowferry.connectors.sqlserver;

import java.nio.charset.Charset;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks that text fits a column, measured as the server does: in UTF-16 code units, or in bytes of
 * the collation's code page.
 */
final class TextLimits {
  private static final Map<Integer, String> CHARSETS =
      Map.of(
          65001,
          "UTF-8",
          437,
          "IBM437",
          850,
          "IBM850",
          874,
          "x-windows-874",
          932,
          "windows-31j",
          936,
          "x-mswin-936",
          949,
          "x-windows-949",
          950,
          "x-windows-950");

  private final StoredColumn column;
  private final int length;
  private final @Nullable Charset charset;
  private final boolean dropsTrailingSpaces;

  TextLimits(StoredColumn column, int length) {
    this.column = column;
    this.length = length;
    this.charset =
        column.type().startsWith("n")
            ? null
            : Charset.forName(
                CHARSETS.getOrDefault(column.codePage(), "windows-" + column.codePage()));
    this.dropsTrailingSpaces =
        !column.ansiPadded() && column.type().equals("varchar") && column.bytes() > 0;
  }

  String check(String text) {
    int size = text.length();
    if (charset != null) {
      byte[] encoded = text.getBytes(charset);
      // The server would store a similar character or a question mark instead.
      if (!new String(encoded, charset).equals(text)) {
        throw BulkField.refusal(
            column,
            "has a character that code page "
                + column.codePage()
                + " lacks; an nvarchar column would hold it");
      }
      size = encoded.length;
    }
    if (size > length) {
      throw BulkField.refusal(
          column,
          "has "
              + size
              + (charset == null ? " UTF-16 units" : " bytes")
              + ", and the sink holds "
              + length);
    }
    if (dropsTrailingSpaces && text.endsWith(" ")) {
      throw BulkField.refusal(
          column, "ends in a space, which a column created with ANSI_PADDING OFF would drop");
    }
    return text;
  }
}
