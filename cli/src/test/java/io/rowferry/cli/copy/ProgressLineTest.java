package io.rowferry.cli.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.WorkTotals;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
  private static ProgressLine line(long estimate, WorkTotals resumedFrom, WorkTotals copied) {
    RunOutline outline = new RunOutline("r", 1, 4, 4, estimate, 2, resumedFrom, false, List.of());
    return new ProgressLine(outline, copied, Duration.ofSeconds(10));
  }

  @Test
  void showsTheRateAndTheTimeLeft() {
    assertThat(line(400_000, WorkTotals.NONE, new WorkTotals(0, 100_000, 0, 0)).bar())
        .isEqualTo("[####------------] 25%  100,000 rows  10,000 rows/s  30 s left");
  }

  @Test
  void aResumedRunIsJudgedByItsOwnPace() {
    assertThat(line(400, new WorkTotals(2, 200, 0, 0), new WorkTotals(3, 300, 0, 0)).text())
        .isEqualTo("75%  300 rows  10 rows/s  10 s left");
  }

  @Test
  void anEstimateThatWasTooLowGivesWayToTheChunks() {
    assertThat(line(10, WorkTotals.NONE, new WorkTotals(2, 500, 0, 0)).text()).startsWith("50%");
  }
}
