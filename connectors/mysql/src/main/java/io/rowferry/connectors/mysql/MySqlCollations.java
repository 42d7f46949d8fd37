package io.rowferry.connectors.mysql;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Collation.CaseRule;
import org.jspecify.annotations.Nullable;

/** Describes a collation of MySQL or MariaDB from its name. */
final class MySqlCollations {
  private MySqlCollations() {}

  /** {@code name} is null for a column that is not a text. */
  static Collation of(@Nullable String name) {
    if (name == null || name.equals("binary")) {
      return Collation.EXACT;
    }
    boolean ignoresCase = name.endsWith("_ci");
    boolean ignoresAccents = name.contains("_ai_") || (ignoresCase && !name.contains("_as_"));
    boolean pads = !name.contains("_0900_") && !name.contains("_nopad_");
    return new Collation(
        ignoresCase ? CaseRule.IGNORED : CaseRule.SENSITIVE,
        ignoresAccents,
        pads,
        name.endsWith("_bin"),
        name.matches("(utf8|ascii|uca1400).*"));
  }
}
