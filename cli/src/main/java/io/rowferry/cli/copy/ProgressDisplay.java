package io.rowferry.cli.copy;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.local.ProgressListener;
import io.rowferry.cli.command.Output;
import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.TaskPage;
import io.rowferry.workflows.run.WorkTotals;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows a run's progress: as a bar on a terminal, and otherwise as a line every few seconds. */
public final class ProgressDisplay implements ProgressListener {
  private static final Duration LINE_INTERVAL = Duration.ofSeconds(5);

  private final Output output;
  private final Consumer<Phase> phases;
  private final Set<String> warnings = ConcurrentHashMap.newKeySet();
  private volatile @Nullable RunOutline outline;
  private volatile @Nullable RunOutline verification;
  private volatile boolean verifying;
  private long copyStart;
  private long lastLine;

  public ProgressDisplay(Output output) {
    this(output, phase -> {});
  }

  /** Tells {@code phases} of each phase that the run enters. */
  public ProgressDisplay(Output output, Consumer<Phase> phases) {
    this.output = output;
    this.phases = phases;
  }

  boolean isVerifying() {
    return verifying;
  }

  boolean hasStarted() {
    return outline != null;
  }

  /** Sets the totals that progress is measured against, without printing anything. */
  public void expect(RunOutline plan) {
    outline = plan;
  }

  @Override
  public void planned(RunOutline plan) {
    expect(plan);
    output.say(
        "Copying %s, about %s, in %s, %d at a time."
            .formatted(
                NumberFormats.count(plan.tables(), "table"),
                NumberFormats.count(plan.estimatedRows(), "row"),
                NumberFormats.count(plan.chunks(), "chunk"),
                plan.window()));
    if (plan.done().chunks() > 0) {
      output.say(
          "Resuming after " + NumberFormats.count(plan.done().chunks(), "finished chunk") + ".");
    }
    output.detail("Run " + plan.runId());
    showWarnings(plan.warnings());
  }

  /** Prints the whole list if any of it is new, so that the last list on the screen is complete. */
  public void showWarnings(List<String> all) {
    if (warnings.addAll(all)) {
      WarningSummary.lines(all).forEach(output::say);
    }
  }

  @Override
  public void entered(Phase phase, WorkTotals done) {
    if (phase == Phase.COPYING && copyStart == 0) {
      copyStart = System.nanoTime();
      lastLine = copyStart;
    }
    phases.accept(phase);
    verifying |= phase == Phase.VERIFYING;
    String name = phase.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    output.detail("Phase: " + name);
    if (output.isTerminal()) {
      output.status(name + "...");
    }
  }

  @Override
  public void progressed(WorkTotals copied) {
    long now = System.nanoTime();
    ProgressLine line =
        new ProgressLine(requireNonNull(outline), copied, Duration.ofNanos(now - copyStart));
    if (output.isTerminal()) {
      output.status(line.bar());
    } else if (now - lastLine >= LINE_INTERVAL.toNanos()) {
      lastLine = now;
      output.say(line.text());
    }
  }

  @Override
  public void rechecking() {
    output.say(
        "Comparing the finished chunks with a new snapshot of the source. What differs is written again.");
  }

  @Override
  public void copied(TaskPage.Task task, WorkTotals totals) {
    output.detail("Copied " + task.label() + ": " + NumberFormats.count(totals.rows(), "row"));
  }

  @Override
  public void surveyed(RunOutline plan) {
    verification = plan;
    lastLine = System.nanoTime();
    output.say(
        "Comparing "
            + NumberFormats.count(plan.tables(), "table")
            + ", about "
            + NumberFormats.count(plan.estimatedRows(), "row")
            + ".");
  }

  @Override
  public void compared(long rows) {
    long now = System.nanoTime();
    String line =
        Math.min(99, rows * 100 / Math.max(1, requireNonNull(verification).estimatedRows()))
            + "%  "
            + NumberFormats.count(rows, "row")
            + " compared";
    if (output.isTerminal()) {
      output.status(line);
    } else if (now - lastLine >= LINE_INTERVAL.toNanos()) {
      lastLine = now;
      output.say(line);
    }
  }

  /** Prints each message only once, because all running chunks report the same outage. */
  @Override
  public void warned(String message) {
    if (warnings.add(message)) {
      output.say("warning: " + message);
    }
  }
}
