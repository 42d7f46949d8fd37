package io.rowferry.workflows.migration;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.rowferry.workflows.run.Severity;
import io.rowferry.workflows.verify.Comparison;
import io.rowferry.workflows.verify.Counts;
import io.rowferry.workflows.verify.TableDifferences;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes a report as one page. What needs the reader's attention comes first. */
final class HtmlReport {
  private static final String STYLE =
      """
      :root { color-scheme: light dark; --line: #8885; --shade: #8881; }
      body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
      h1 { font-size: 1.6rem; margin-bottom: 0; }
      h2 { font-size: 1.2rem; margin-top: 2rem; border-bottom: 1px solid var(--line); }
      h3 { font-size: 1rem; margin: 0; }
      h4 { font-size: .85rem; margin: .6rem 0 .2rem; }
      p, li, td, h3, summary { overflow-wrap: anywhere; }
      ul { margin: .3rem 0; padding-left: 1.2rem; }
      table { border-collapse: collapse; width: 100%; }
      th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid var(--line); }
      td { min-width: 7rem; }
      .number { text-align: right; font-variant-numeric: tabular-nums; }
      pre { background: var(--shade); padding: .5rem .7rem; margin: 0 0 .4rem; white-space: pre-wrap; overflow-wrap: anywhere; font-size: .85rem; }
      article { border: 1px solid var(--line); border-radius: 6px; padding: .7rem 1rem; margin: .7rem 0; }
      summary { cursor: pointer; }
      details details, details > p { margin: .1rem 0 .1rem 1.2rem; }
      .ok, .differences, .failed, .manual_work { font-size: 1.1rem; font-weight: 600; padding: .7rem 1rem; border-left: 5px solid; background: var(--shade); }
      .ok { border-color: #2a9d4a; }
      .differences, .failed { border-color: #d33; }
      .manual_work { border-color: #e09000; }
      """;

  private final MigrationReport report;
  private final HtmlPage page;

  private HtmlReport(MigrationReport report) {
    this.report = report;
    this.page = new HtmlPage(title(report), STYLE);
  }

  static String render(MigrationReport report) {
    HtmlReport html = new HtmlReport(report);
    html.page.element("main", html::write);
    return html.page.toString();
  }

  private static String title(MigrationReport report) {
    return report.summary().assessment() ? "Migration assessment" : "Migration report";
  }

  private void write() {
    MigrationSummary summary = report.summary();
    page.text("h1", title(report));
    page.text("p", report.source() + " to " + report.target());
    page.text("p." + summary.verdict().name().toLowerCase(Locale.ROOT), summary.headline());
    if (summary.verdict() == MigrationSummary.Verdict.FAILED) {
      page.list(report.notes());
      return;
    }
    page.list(Stream.concat(ReportText.figures(report).stream(), report.notes().stream()).toList());
    writeKinds();
    Optional.ofNullable(summary.verification())
        .ifPresent(verification -> writeDifferences(verification.found()));
    writeNames("Constraints that need manual work", report.missingConstraints());
    writeNames(
        "Translations that were not proved",
        report.objects().stream().filter(ObjectReport::unproved).toList());
    writeFindings();
    if (summary.load() != null && !summary.load().warnings().isEmpty()) {
      page.text("h2", "Warnings of the load");
      page.list(summary.load().warnings().stream().map(Severity::textOf).toList());
    }
    Stream.of(ObjectReport.State.values()).forEach(this::writeObjects);
  }

  private void writeNames(String title, List<ObjectReport> objects) {
    if (!objects.isEmpty()) {
      page.text("h2", title);
      page.list(objects.stream().map(object -> object.kind() + " " + object.name()).toList());
    }
  }

  private void writeKinds() {
    page.text("h2", "Objects");
    page.table(
        List.of("Kind", "#Converted", "#With a difference", "#Manual work", "#Left out"),
        report.objects().stream()
            .collect(groupingBy(ObjectReport::kind, TreeMap::new, toList()))
            .entrySet()
            .stream()
            .map(
                kind -> {
                  MigrationSummary.ObjectCounts counts =
                      MigrationSummary.ObjectCounts.of(kind.getValue());
                  return Stream.concat(
                          Stream.of(kind.getKey()),
                          Stream.of(
                                  counts.converted(),
                                  counts.different(),
                                  counts.manual(),
                                  counts.leftOut())
                              .map(count -> count == 0 ? "" : ReportText.number(count)))
                      .toList();
                })
            .toList());
  }

  private void writeDifferences(Comparison found) {
    if (found.differingTables() == 0) {
      return;
    }
    page.text("h2", "Rows that differ");
    for (TableDifferences table : found.differing()) {
      Counts counts = table.counts();
      page.element(
          "article",
          () -> {
            page.text("h3", table.sink());
            page.text(
                "p",
                requireNonNullElse(
                    table.problem(),
                    String.format(
                        Locale.ROOT,
                        "%,d missing, %,d extra, %,d changed, %,d refused.",
                        counts.missing(),
                        counts.extra(),
                        counts.changed(),
                        counts.refused())));
            page.list(
                table.listed().stream()
                    .map(
                        row ->
                            row.kind().name().toLowerCase(Locale.ROOT)
                                + " "
                                + row.key()
                                + (row.columns().isEmpty()
                                    ? ""
                                    : ": " + String.join(", ", row.columns())))
                    .toList());
          });
    }
  }

  private void writeFindings() {
    if (!report.conflicts().isEmpty()) {
      page.text("h2", "Conflicts in the target");
      page.text("p", "The target already has these objects, so it would refuse the migration.");
      page.list(report.conflicts());
    }
    Assessment findings = report.findings();
    if (!findings.privileges().isEmpty()) {
      page.text("h2", "Missing privileges");
      page.table(
          List.of("Database", "Problem", "Stops the migration", "What to do"),
          findings.privileges().stream()
              .map(
                  found ->
                      List.of(
                          found.side(),
                          found.problem(),
                          found.blocking() ? "yes" : "no",
                          found.remedy()))
              .toList());
    }
    if (!findings.values().isEmpty()) {
      page.text("h2", "Values that the target would refuse");
      page.table(
          List.of(
              "Table",
              "Column",
              "Problem",
              "#Rows",
              "Example key",
              "Stops the migration",
              "What to do"),
          findings.values().stream()
              .map(
                  found ->
                      List.of(
                          found.table(),
                          found.column(),
                          found.problem(),
                          ReportText.number(found.count()),
                          requireNonNullElse(found.exampleKey(), ""),
                          found.blocking() ? "yes" : "no",
                          found.remedy()))
              .toList());
    }
  }

  private void writeObjects(ObjectReport.State outcome) {
    List<ObjectReport> objects = report.withOutcome(outcome);
    if (objects.isEmpty()) {
      return;
    }
    page.text("h2", outcome.title() + " (" + ReportText.number(objects.size()) + ")");
    switch (outcome) {
      case MANUAL, DIFFERENT -> objects.forEach(this::writeWithNotes);
      case LEFT_OUT ->
          page.table(
              List.of("Kind", "Name", "Reason"),
              objects.stream()
                  .map(
                      object ->
                          List.of(object.kind(), object.name(), String.join(" ", object.notes())))
                  .toList());
      case CONVERTED ->
          objects.stream()
              .collect(groupingBy(ObjectReport::kind, TreeMap::new, toList()))
              .forEach(
                  (kind, some) ->
                      page.details(
                          kind + " (" + ReportText.number(some.size()) + ")",
                          () -> some.forEach(this::writeConverted)));
    }
  }

  private void writeWithNotes(ObjectReport object) {
    page.element(
        "article",
        () -> {
          page.text("h3", object.kind() + " " + object.name());
          page.list(object.notes());
          writeSql("In the source", object.sourceText());
          writeSql("Starting point", object.suggestion());
          if (!object.statements().isEmpty()) {
            page.details("Statements in the target", () -> writeStatements(object));
          }
        });
  }

  private void writeConverted(ObjectReport object) {
    if (object.notes().isEmpty() && object.statements().isEmpty()) {
      page.text("p", object.name());
      return;
    }
    page.details(
        object.name(),
        () -> {
          page.list(object.notes());
          writeStatements(object);
        });
  }

  private void writeStatements(ObjectReport object) {
    object.statements().forEach(statement -> page.text("pre", statement.strip()));
  }

  private void writeSql(String title, String sql) {
    if (!sql.isBlank()) {
      page.text("h4", title);
      page.text("pre", sql.strip());
    }
  }
}
