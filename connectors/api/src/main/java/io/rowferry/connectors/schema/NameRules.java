package io.rowferry.connectors.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.Set;

/** What a target allows and expects in names. */
public interface NameRules {
  /** The name that the target looks for when a statement has this one without quotes. */
  String fold(String name);

  /** The name itself if the target allows it, and otherwise a similar one that it allows. */
  String legal(String name);

  /** Equal for two names that the target cannot tell apart. */
  String comparable(String name);

  /** Whether statements must quote the name because it is a keyword. */
  boolean isReserved(String name);

  /** The names that no table may give to a column. */
  Set<String> systemColumns();

  /** Whether one database can have several schemas. */
  boolean hasSchemas();

  /** Cuts a name to a number of UTF-8 bytes. A hash of the whole name keeps two long ones apart. */
  static String shortened(String name, int maxBytes) {
    if (name.getBytes(UTF_8).length <= maxBytes) {
      return name;
    }
    String suffix = "_" + HexFormat.of().toHexDigits(name.hashCode());
    String start = name;
    while ((start + suffix).getBytes(UTF_8).length > maxBytes) {
      start = start.substring(0, start.offsetByCodePoints(start.length(), -1));
    }
    return start + suffix;
  }
}
