package io.rowferry.connectors.expression;

/**
 * How an engine compares and stores a text.
 *
 * @param codePointOrder whether texts sort by code point, after any folding of their case
 * @param utf8 whether the text is stored in UTF-8, which decides its length in bytes
 */
public record Collation(
    CaseRule caseRule,
    boolean ignoresAccents,
    boolean ignoresTrailingSpaces,
    boolean codePointOrder,
    boolean utf8) {
  /** Two texts are equal only if they have the same characters. */
  public static final Collation EXACT = new Collation(CaseRule.SENSITIVE, false, false, true, true);

  /** Letter case is ignored and nothing else is, as with PostgreSQL's {@code citext}. */
  public static final Collation IGNORE_CASE =
      new Collation(CaseRule.IGNORED, false, false, false, true);

  /** Which letters are equal to their other case. */
  public enum CaseRule {
    SENSITIVE,
    /** Only A to Z, as with SQLite's NOCASE. */
    IGNORED_IN_ASCII,
    IGNORED
  }

  public boolean ignoresCase() {
    return caseRule != CaseRule.SENSITIVE;
  }
}
