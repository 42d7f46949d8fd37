package io.rowferry.workflows.replication;

/** Text for the Web UI, which reads it as Markdown and limits its length. */
public final class WebUiText {
  /** Temporal allows a summary 400 bytes, and a character may take three. */
  private static final int MAX_SUMMARY_LENGTH = 130;

  private static final int MAX_TITLE_LENGTH = 500;

  private WebUiText() {}

  /** Shortens a job's title for a memo. */
  public static String title(String text) {
    return cut(text, MAX_TITLE_LENGTH);
  }

  /** Returns one short line, with Markdown escaped. */
  public static String summary(String text) {
    return cut(plain(text), MAX_SUMMARY_LENGTH);
  }

  static String plain(String text) {
    return text.replaceAll("[\\p{Cntrl}\"]", " ").replaceAll("[\\\\\\[<`*]", "\\\\$0");
  }

  static String cut(String text, int maxLength) {
    if (text.length() <= maxLength) {
      return text;
    }
    boolean splitsPair = Character.isHighSurrogate(text.charAt(maxLength - 1));
    return text.substring(0, splitsPair ? maxLength - 1 : maxLength) + "…";
  }
}
