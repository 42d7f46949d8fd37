package io.rowferry.connectors.file.csv;

/**
 * Puts an apostrophe before text that a spreadsheet would run as a formula. If such text already
 * has an apostrophe, it gets another, so that the escaping can be reversed.
 */
final class FormulaEscaping {
  private static final String STARTS = "=+-@\t\r\n";

  private FormulaEscaping() {}

  static boolean mayBegin(byte first) {
    return first == '\'' || first == ' ' || STARTS.indexOf(first) >= 0;
  }

  static String guard(String text) {
    return isFormula(text) ? "'" + text : text;
  }

  static boolean isGuarded(CharSequence text) {
    return !text.isEmpty() && text.charAt(0) == '\'' && isFormula(text);
  }

  private static boolean isFormula(CharSequence text) {
    int first = 0;
    while (first < text.length() && (text.charAt(first) == '\'' || text.charAt(first) == ' ')) {
      first++;
    }
    return first < text.length() && STARTS.indexOf(text.charAt(first)) >= 0;
  }
}
