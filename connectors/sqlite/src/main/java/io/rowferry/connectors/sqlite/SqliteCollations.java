package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Collation.CaseRule;
import org.jspecify.annotations.Nullable;

/** Describes SQLite's built-in collations. */
final class SqliteCollations {
  static final Collation NOCASE =
      new Collation(CaseRule.IGNORED_IN_ASCII, false, false, true, true);

  private SqliteCollations() {}

  /** Any other name, or none, counts as BINARY. */
  static Collation of(@Nullable String name) {
    if ("NOCASE".equalsIgnoreCase(name)) {
      return NOCASE;
    }
    return "RTRIM".equalsIgnoreCase(name)
        ? new Collation(CaseRule.SENSITIVE, false, true, true, true)
        : Collation.EXACT;
  }
}
