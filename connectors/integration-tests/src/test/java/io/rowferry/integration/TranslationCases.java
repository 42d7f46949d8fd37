package io.rowferry.integration;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Db;
import io.rowferry.testkit.Migrate;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.migration.ObjectReport;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;

/**
 * Makes a view of each line of a file under {@code translation/}, migrates them all at once, and
 * checks what became of each.
 *
 * <p>A file has statements that set the tables up, a line of dashes, and then one case a line. A
 * case is a query, or an expression that is selected from the table {@code t}. It must be accepted,
 * which means that both engines returned the same rows. After {@code =>} comes a part of the reason
 * for which it must be refused instead. After {@code ~>} comes a part of a note that it must have.
 * A line that begins with an engine's name and a colon is only for that source.
 */
final class TranslationCases {
  private static final Pattern LINE = Pattern.compile("(?:([A-Z]+): )?(.*?)(?: ([=~])> (.*))?");

  private TranslationCases() {}

  static void check(String file, SqlEngine from, SqlEngine to) {
    String[] parts = read(file).split("(?m)^-{10,}$", 2);
    List<Matcher> cases =
        parts[1]
            .lines()
            .filter(line -> !line.isBlank() && !line.startsWith("--"))
            .map(LINE::matcher)
            .filter(
                line ->
                    line.matches() && (line.group(1) == null || line.group(1).equals(from.name())))
            .toList();
    Db source = from.create();
    try (Connection connection = source.database().connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String sql : parts[0].strip().split(";\n", -1)) {
        statement.execute(sql);
      }
      for (int at = 0; at < cases.size(); at++) {
        String sql = cases.get(at).group(2);
        statement.execute(
            "CREATE VIEW case"
                + at
                + " AS "
                + (sql.matches("(SELECT|WITH) .*")
                    ? sql
                    : "SELECT id, " + sql + " AS result FROM t"));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }

    MigrationReport report = Migrate.of(source, to.create()).run();

    assertThat(cases).hasSizeGreaterThan(50);
    SoftAssertions softly = new SoftAssertions();
    for (int at = 0; at < cases.size(); at++) {
      Matcher line = cases.get(at);
      ObjectReport view = Migrate.object(report, "view", "case" + at);
      String notes = String.join(" ", view.notes());
      boolean refused = view.outcome() == ObjectReport.State.MANUAL;
      // A case without a note must have had exactly equal rows, and some.
      boolean expected =
          line.group(3) == null
              ? !refused && !notes.matches(".*(not proved|were compared|same items).*")
              : refused == line.group(3).equals("=") && notes.contains(line.group(4));
      if (!expected) {
        softly.fail(
            "%s%n  %s: %s%n  %s",
            line.group(), view.outcome(), notes, view.suggestion().replaceAll("\\s+", " "));
      }
    }
    softly.assertAll();
  }

  private static String read(String file) {
    try (InputStream in =
        requireNonNull(TranslationCases.class.getResourceAsStream("/translation/" + file))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
