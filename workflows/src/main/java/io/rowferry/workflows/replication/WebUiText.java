package io.rowferry.workflows.replication;

/** Text for the Web UI, which reads it as Markdown and limits its length. */
public final class WebUiText {
  /** Temporal allows a summary 400 bytes, and a character may take three. */
  private static final int LONGEST_SUMMARY = 130;

  private static final int LONGEST_TITLE = 500;

  private WebUiText() {}

  /** Shortens a job's title for a memo. */
  public static String title(String text) {
    return cut(text, LONGEST_TITLE);
  }

  /** Returns one short line, with Markdown escaped. */
  public static String summary(String text) {
    return cut(plain(text), LONGEST_SUMMARY);
  }

  static String plain(String text) {
    return text.replaceAll("[\\p{Cntrl}\"]", " ").replaceAll("[\\\\\\[<`*]", "\\\\$0");
  }

  static String cut(String text, int longest) {
    if (text.length() <= longest) {
      return text;
    }
    boolean splitsPair = Character.isHighSurrogate(text.charAt(longest - 1));
    return text.substring(0, splitsPair ? longest - 1 : longest) + "…";
  }
}
