package io.rowferry.connectors.file.csv;

/**
 * An apostrophe before a text that a spreadsheet would run. A text that has one there already gets
 * another, so that it can be taken off again.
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
