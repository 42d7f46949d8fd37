package io.rowferry.workflows.migration;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReportFileTest {
  private static final String TEXT =
      "</pre><b>&amp;*/\nDROP TABLE a;\rDROP TABLE b;\u2028DROP TABLE c;\0\n\\q";

  @Test
  void thePageShowsTheSourcesTextAsText() {
    assertThat(ReportFile.HTML.render(report(List.of(manual(TEXT)))))
        .doesNotContain("<b>")
        .contains("&lt;/pre&gt;&lt;b&gt;&amp;amp;");
  }

  @Test
  void everyLineOfTheManualFileIsAComment() {
    String file = ReportFile.MANUAL_SQL.render(report(List.of(manual(TEXT))));

    assertThat(file.split("\\R"))
        .allMatch(line -> line.isEmpty() || line.equals("--") || line.startsWith("-- "));
    assertThat(file).contains("--   DROP TABLE b;\n").doesNotContain("\0");
  }

  @Test
  void aLargeReportTravelsInPagesAndAnUnfinishedTransferIsIgnored() {
    MigrationReport report =
        report(
            IntStream.range(0, 8000)
                .mapToObj(number -> manual(UUID.randomUUID().toString()))
                .toList());
    List<ReportPage> abandoned = ReportPage.split(report, "lost").subList(0, 1);
    List<ReportPage> pages = ReportPage.split(report, "worker");

    assertThat(pages).hasSizeGreaterThan(2).allMatch(page -> page.data().length() <= 64 << 10);
    assertThat(ReportPage.join(abandoned)).isEmpty();
    assertThat(ReportPage.join(Stream.concat(abandoned.stream(), pages.stream()).toList()))
        .contains(report);
  }

  private static ObjectReport manual(String text) {
    return new ObjectReport(
        text, text, ObjectReport.State.MANUAL, false, List.of(text), List.of(), text, text);
  }

  private static MigrationReport report(List<ObjectReport> objects) {
    Assessment findings =
        new Assessment(
            List.of(new ValueProblem(TEXT, TEXT, TEXT, 1, TEXT, TEXT, true)),
            List.of(new PrivilegeProblem("source", TEXT, TEXT, false)),
            null);
    return new MigrationReport(
        MigrationReport.VERSION,
        TEXT,
        TEXT,
        MigrationSummary.ofAssessment(objects, 3),
        List.of(TEXT),
        List.of(TEXT),
        findings,
        objects);
  }
}
