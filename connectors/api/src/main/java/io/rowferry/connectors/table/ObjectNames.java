package io.rowferry.connectors.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** Names for the indexes and constraints that Rowferry creates. */
public final class ObjectNames {
  private static final int MAX_BYTES = 60;

  private ObjectNames() {}

  /** Prefixes the name with the table's to make it unique, and shortens it to fit every engine. */
  public static String forTable(TableName table, String name) {
    String whole = name.startsWith(table.name() + "_") ? name : table.name() + "_" + name;
    if (whole.getBytes(UTF_8).length <= MAX_BYTES) {
      return whole;
    }
    String plain = whole.replaceAll("\\W", "");
    return plain.substring(0, Math.min(plain.length(), MAX_BYTES - 9))
        + "_"
        + HexFormat.of().toHexDigits(whole.hashCode());
  }
}
