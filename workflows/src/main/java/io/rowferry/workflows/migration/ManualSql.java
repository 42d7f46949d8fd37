package io.rowferry.workflows.migration;

import java.util.regex.Pattern;

/**
 * Writes the starting points of the manual work. Every line is a comment: the text comes from the
 * source's users, and none of it is known to be right for the target.
 */
final class ManualSql {
  /** Control characters other than the tab, which a client or an editor might act on. */
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\t]]");

  private ManualSql() {}

  static String render(MigrationReport report) {
    StringBuilder file = new StringBuilder();
    comment(
        file,
        "",
        "Manual work for the migration of " + report.source() + " to " + report.target() + ".");
    if (report.summary().verdict() == MigrationSummary.Verdict.FAILED) {
      comment(file, "", report.summary().headline() + " Its manual work is not known yet.");
      return file.toString();
    }
    comment(
        file,
        "",
        report.manual().isEmpty()
            ? "No object needs manual work."
            : "Every line is a comment. Correct a starting point, remove its \"--\" marks, and run it on the target.");
    for (ObjectReport object : report.manual()) {
      file.append('\n');
      comment(file, "", "== " + object.kind() + " " + object.name());
      object.notes().forEach(note -> comment(file, "", note));
      section(file, "In the source:", object.sourceText());
      section(file, "Starting point:", object.suggestion());
    }
    return file.toString();
  }

  private static void section(StringBuilder file, String title, String sql) {
    if (!sql.isBlank()) {
      file.append("--\n");
      comment(file, "", title);
      comment(file, "  ", sql.strip());
    }
  }

  private static void comment(StringBuilder file, String indent, String text) {
    for (String line : text.split("\\R", -1)) {
      file.append(("-- " + indent + CONTROL.matcher(line).replaceAll("\uFFFD")).stripTrailing())
          .append('\n');
    }
  }
}
