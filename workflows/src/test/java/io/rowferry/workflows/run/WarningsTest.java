package io.rowferry.workflows.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WarningsTest {
  @Test
  void theMostSeriousComeFirstAndThoseOfAnEarlierReleaseComeBeforeNotes() {
    List<String> given =
        List.of(
            Severity.NOTE.warning("slow"),
            "unlabelled",
            Severity.SCHEMA.warning("index"),
            Severity.DATA.warning("z"),
            Severity.DATA.warning("a"));

    assertThat(Warnings.bounded(given))
        .containsExactly("[data] z", "[data] a", "[schema] index", "unlabelled", "[note] slow");
  }

  @Test
  void aLabelInsideTheTextDoesNotChangeTheSeverity() {
    String warning = Severity.NOTE.warning("[data] is the name of a table");

    assertThat(Severity.of(warning)).isEqualTo(Severity.NOTE);
    assertThat(Severity.textOf(warning)).isEqualTo("[data] is the name of a table");
  }

  @Test
  void aLongListLosesItsLeastSeriousWarningsAndCountsThemAcrossSteps() {
    List<String> planned = new ArrayList<>(List.of(Severity.NOTE.warning("slow")));
    IntStream.range(0, 120).forEach(table -> planned.add(Severity.SCHEMA.warning("t" + table)));
    ReplicationResult result =
        new ReplicationResult("r", 0, 0, 0, 0, 0, 0, List.of(), true, Warnings.bounded(planned));

    assertThat(result.withWarning(Severity.DATA, "rejected").warnings())
        .hasSize(101)
        .startsWith("[data] rejected", "[schema] t0")
        .endsWith("[schema] t98", "[note] There are 22 more warnings.");
  }
}
