package io.rowferry.workflows.migration;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.run.ChangedValues;
import io.rowferry.workflows.run.ReplicationResult;
import java.util.List;

/**
 * What a migration's load has copied.
 *
 * @param rejected the rows that went into {@code rowferry_rejects}
 */
public record LoadSummary(
    String runId,
    int tables,
    long rows,
    long bytes,
    long rejected,
    boolean oneSnapshot,
    List<String> warnings,
    List<ChangedValues> changed) {

  public LoadSummary {
    changed = requireNonNullElse(changed, List.of());
  }

  static final LoadSummary NO_TABLES = new LoadSummary("", 0, 0, 0, 0, true, List.of(), List.of());

  static LoadSummary of(ReplicationResult result) {
    return new LoadSummary(
        result.runId(),
        result.tableCount(),
        result.rows(),
        result.bytes(),
        result.rejected(),
        result.oneSnapshot(),
        result.warnings(),
        result.changed());
  }
}
