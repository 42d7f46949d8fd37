package io.rowferry.workflows.run;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.verify.VerificationResult;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a finished run did.
 *
 * @param tables the largest tables, at most {@link #MAX_LISTED}
 * @param oneSnapshot whether every row was read as of one instant
 * @param verification null unless the job asked for one
 * @param replaced how many old rows were replaced, as far as they were counted
 * @param sink null in a result that release 0.1 stored
 * @param changed the columns in which the job's rules changed values, at most {@link #MAX_LISTED}
 */
public record ReplicationResult(
    String runId,
    long rows,
    long bytes,
    long chunks,
    long rejected,
    long deleted,
    int tableCount,
    List<TableResult> tables,
    boolean oneSnapshot,
    List<String> warnings,
    @Nullable VerificationResult verification,
    long replaced,
    @Nullable SinkContents sink,
    List<ChangedValues> changed) {

  /** Keeps a result far below Temporal's payload limit. */
  public static final int MAX_LISTED = 500;

  public ReplicationResult {
    changed = requireNonNullElse(changed, List.of());
  }

  public ReplicationResult(
      String runId,
      long rows,
      long bytes,
      long chunks,
      long rejected,
      long deleted,
      int tableCount,
      List<TableResult> tables,
      boolean oneSnapshot,
      List<String> warnings) {
    this(
        runId,
        rows,
        bytes,
        chunks,
        rejected,
        deleted,
        tableCount,
        tables,
        oneSnapshot,
        warnings,
        null,
        0,
        null,
        List.of());
  }

  public ReplicationResult withChanged(List<ChangedValues> all) {
    return new ReplicationResult(
        runId,
        rows,
        bytes,
        chunks,
        rejected,
        deleted,
        tableCount,
        tables,
        oneSnapshot,
        warnings,
        verification,
        replaced,
        sink,
        all.stream().limit(MAX_LISTED).toList());
  }

  /** Returns a copy that also says what each of the run's tables holds. */
  public ReplicationResult withSink(List<SinkContents.Table> all) {
    long total = all.stream().mapToLong(table -> requireNonNullElse(table.replaced(), 0L)).sum();
    return with(warnings, verification, total, SinkContents.of(all));
  }

  ReplicationResult withVerification(VerificationResult outcome) {
    return with(warnings, outcome, replaced, sink);
  }

  public ReplicationResult withWarning(Severity severity, String text) {
    List<String> all = Stream.concat(warnings.stream(), Stream.of(severity.warning(text))).toList();
    return with(Warnings.bounded(all), verification, replaced, sink);
  }

  private ReplicationResult with(
      List<String> newWarnings,
      @Nullable VerificationResult newVerification,
      long newReplaced,
      @Nullable SinkContents newSink) {
    return new ReplicationResult(
        runId,
        rows,
        bytes,
        chunks,
        rejected,
        deleted,
        tableCount,
        tables,
        oneSnapshot,
        newWarnings,
        newVerification,
        newReplaced,
        newSink,
        changed);
  }

  /** The figures of one table. */
  public record TableResult(String source, String sink, long rows, long rejected, long deleted) {}

  public WorkTotals totals() {
    return new WorkTotals(chunks, rows, bytes, rejected);
  }
}
