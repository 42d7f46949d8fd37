package io.rowferry.workflows.replication;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.run.Phase;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.SinkContents;
import io.rowferry.workflows.run.Warnings;
import io.rowferry.workflows.run.WorkTotals;
import io.rowferry.workflows.run.WorkerHost;
import io.rowferry.workflows.verify.VerificationResult;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Shows a run's progress in the query, the memo and the Web UI's details. */
final class ProgressReporter {
  private static final int MAX_WARNINGS = 20;
  private static final int MAX_LINE_LENGTH = 500;
  private static final int BAR_WIDTH = 25;

  private final Set<String> warnings = new LinkedHashSet<>();
  private String title = "";
  private Phase phase = Phase.ANALYSING;
  private @Nullable RunOutline outline;
  private WorkTotals done = WorkTotals.NONE;
  private FinishedTasks finished = new FinishedTasks(0, 0, List.of());
  private @Nullable String child;
  private @Nullable String verdict;
  private @Nullable String stage;
  private @Nullable SinkContents sink;
  private long plannedAt;

  void setTitle(String title) {
    this.title = WebUiText.title(title);
  }

  void planned(RunOutline outline) {
    this.outline = outline;
    finished = new FinishedTasks(outline.tasks(), 0, List.of());
    plannedAt = Workflow.currentTimeMillis();
    outline.warnings().forEach(this::warn);
  }

  /** Says what a migration is doing, of which the run is only a part. */
  void setStage(String sentence) {
    stage = sentence;
    Workflow.setCurrentDetails(details());
  }

  void warn(String warning) {
    warnings.add(warning);
  }

  void verified(VerificationResult result) {
    verdict =
        result.equal()
            ? "Verified: both sides are equal"
                + (result.repair() == null ? "." : " after a repair.")
            : "**The sides differ.** The result names the tables and the keys.";
  }

  void setSinkContents(SinkContents contents) {
    sink = contents;
  }

  @Nullable SinkContents sink() {
    return sink;
  }

  void entered(Phase phase) {
    this.phase = phase;
    updateMemo();
  }

  void setChild(@Nullable String child) {
    this.child = child;
  }

  void copied(WorkTotals done) {
    this.done = done;
    Workflow.setCurrentDetails(details());
  }

  void setFinished(FinishedTasks finished) {
    this.finished = finished;
  }

  /** Writes the memo, which adds an event to the history. */
  void updateMemo() {
    Workflow.setCurrentDetails(details());
    Workflow.upsertMemo(Map.of(Progress.MEMO, progress(), FinishedTasks.MEMO, finished));
  }

  Progress progress() {
    SinkContents left = phase == Phase.DONE ? sink : null;
    return outline == null
        ? new Progress(title, phase, null, 0, 0, 0, done, WorkTotals.NONE, null, left)
        : new Progress(
            title,
            phase,
            outline.runId(),
            outline.tables(),
            outline.chunks(),
            outline.estimatedRows(),
            done,
            outline.done(),
            child,
            left);
  }

  private String details() {
    StringJoiner lines = new StringJoiner("\n\n");
    lines.add(
        "**"
            + requireNonNullElse(stage, phase.name().replace('_', ' '))
            + "** "
            + WebUiText.plain(title));
    if (outline != null) {
      lines.add(bar(done.chunks(), outline.chunks()));
      lines.add(
          String.format(
              Locale.ROOT,
              "%,d of %,d chunks done, %d at a time: %,d of about %,d rows, %,.1f MB, %,d rejected.",
              done.chunks(),
              outline.chunks(),
              outline.window(),
              done.rows(),
              outline.estimatedRows(),
              done.bytes() / 1e6,
              done.rejected()));
      if (phase == Phase.COPYING) {
        speed(outline).ifPresent(lines::add);
      }
      WorkerHost host = outline.host();
      if (outline.onOneHost() && host != null) {
        lines.add(
            "Runs only on the host "
                + WebUiText.plain(host.name())
                + ", which has the job's files.");
      }
    }
    if (phase == Phase.DONE && sink != null) {
      sink.summary().lines().map(WebUiText::plain).forEach(lines::add);
    }
    if (verdict != null) {
      lines.add(verdict);
    }
    if (child != null) {
      lines.add("The remaining chunks are in the child workflow " + WebUiText.plain(child) + ".");
    }
    Warnings.sorted(warnings).stream()
        .limit(MAX_WARNINGS)
        .forEach(
            warning ->
                lines.add("Warning: " + WebUiText.plain(WebUiText.cut(warning, MAX_LINE_LENGTH))));
    return lines.toString();
  }

  private static String bar(long done, long all) {
    int percent = (int) (done >= all ? 100 : 100 * done / all);
    int filled = percent * BAR_WIDTH / 100;
    return "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled) + " **" + percent + "%**";
  }

  private Optional<String> speed(RunOutline outline) {
    long chunks = done.chunks() - outline.done().chunks();
    double seconds = (Workflow.currentTimeMillis() - plannedAt) / 1000.0;
    if (chunks <= 0 || seconds <= 0) {
      return Optional.empty();
    }
    Duration left =
        Duration.ofSeconds(Math.round(seconds / chunks * (outline.chunks() - done.chunks())));
    return Optional.of(
        String.format(
            Locale.ROOT,
            "%,.0f rows a second; about %d:%02d:%02d of copying left.",
            (done.rows() - outline.done().rows()) / seconds,
            left.toHours(),
            left.toMinutesPart(),
            left.toSecondsPart()));
  }
}
