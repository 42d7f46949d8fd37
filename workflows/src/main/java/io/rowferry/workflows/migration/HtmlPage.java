package io.rowferry.workflows.migration;

import java.util.List;
import java.util.stream.IntStream;

/** Builds an HTML page. Every text is escaped; only the names of tags and classes are not. */
final class HtmlPage {
  private final StringBuilder html = new StringBuilder();

  /** Starts a page that can load nothing and run no script. */
  HtmlPage(String title, String style) {
    html.append("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n")
        .append(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n")
        .append("<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    text("title", title);
    html.append("<style>\n").append(style).append("</style>\n");
  }

  /** The tag may have a class, as in {@code p.note}. */
  void element(String tag, Runnable content) {
    List<String> parts = List.of(tag.split("\\.", 2));
    html.append('<').append(parts.get(0));
    if (parts.size() > 1) {
      html.append(" class=\"").append(parts.get(1)).append('"');
    }
    html.append('>');
    content.run();
    html.append("</").append(parts.get(0)).append(">\n");
  }

  void text(String tag, String text) {
    element(
        tag,
        () ->
            html.append(
                text.replace("&", "&amp;")
                    .replace("<", "&lt;")
                    .replace(">", "&gt;")
                    .replace('\0', '\uFFFD')));
  }

  void list(List<String> items) {
    if (!items.isEmpty()) {
      element("ul", () -> items.forEach(item -> text("li", item)));
    }
  }

  /** A heading that begins with {@code #} is that of a column of numbers. */
  void table(List<String> headings, List<List<String>> rows) {
    element(
        "table",
        () -> {
          row(
              "th",
              headings,
              headings.stream().map(heading -> heading.replaceFirst("^#", "")).toList());
          rows.forEach(cells -> row("td", headings, cells));
        });
  }

  /** Content that the reader opens by clicking on its summary. */
  void details(String summary, Runnable content) {
    element(
        "details",
        () -> {
          text("summary", summary);
          content.run();
        });
  }

  @Override
  public String toString() {
    return html + "</html>\n";
  }

  private void row(String tag, List<String> headings, List<String> cells) {
    element(
        "tr",
        () ->
            IntStream.range(0, cells.size())
                .forEach(
                    column ->
                        text(
                            headings.get(column).startsWith("#") ? tag + ".number" : tag,
                            cells.get(column))));
  }
}
