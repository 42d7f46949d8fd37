package io.rowferry.cli.copy;

import io.rowferry.workflows.replication.Progress;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.WorkTotals;
import java.time.Duration;

/**
 * How far a run has come.
 *
 * @param copying how long this process has been copying
 */
record ProgressLine(RunOutline outline, WorkTotals copied, Duration copying) {
  private static final int BAR = 16;

  double fraction() {
    return fractionAt(copied);
  }

  private double fractionAt(WorkTotals totals) {
    return Progress.fraction(
        totals.chunks(), outline.chunks(), totals.rows(), outline.estimatedRows());
  }

  String bar() {
    int filled = (int) (fraction() * BAR);
    return "[" + "#".repeat(filled) + "-".repeat(BAR - filled) + "] " + text();
  }

  String text() {
    String text = (int) (fraction() * 100) + "%  " + NumberFormats.count(copied.rows(), "row");
    // Leave out what an earlier run copied, since it says nothing about this run's speed.
    long rows = copied.rows() - outline.done().rows();
    double gained = fraction() - fractionAt(outline.done());
    if (rows <= 0 || copying.toMillis() == 0) {
      return text;
    }
    text += "  " + NumberFormats.count(rows * 1000 / copying.toMillis(), "row") + "/s";
    if (gained <= 0 || fraction() == 1) {
      return text;
    }
    long left = (long) (copying.toMillis() * (1 - fraction()) / gained);
    return text + "  " + NumberFormats.time(Duration.ofMillis(left)) + " left";
  }
}
