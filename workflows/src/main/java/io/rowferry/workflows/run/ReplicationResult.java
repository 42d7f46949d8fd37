package io.rowferry.workflows.run;

import io.rowferry.workflows.verify.VerificationResult;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a finished run did.
 *
 * @param tables the largest tables, at most {@link #MOST_LISTED}
 * @param oneSnapshot whether every row was read as of one instant
 * @param verification null unless the job asked for one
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
    @Nullable VerificationResult verification) {

  /** Keeps a result far below Temporal's payload limit. */
  public static final int MOST_LISTED = 500;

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
        null);
  }

  ReplicationResult verified(VerificationResult outcome) {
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
        outcome);
  }

  public ReplicationResult warned(String warning) {
    List<String> all = Stream.concat(warnings.stream(), Stream.of(warning)).toList();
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
        all,
        verification);
  }

  /** One table's share. */
  public record TableResult(String source, String sink, long rows, long rejected, long deleted) {}

  public Tally tally() {
    return new Tally(chunks, rows, bytes, rejected);
  }
}
