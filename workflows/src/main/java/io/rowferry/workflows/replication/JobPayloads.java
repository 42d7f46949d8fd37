package io.rowferry.workflows.replication;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.job.Mode;
import io.rowferry.workflows.job.TableSpec;
import io.rowferry.workflows.run.Run;
import io.temporal.common.converter.DefaultDataConverter;
import java.util.List;
import java.util.stream.IntStream;

/** Keeps a job within Temporal's size limits, given that every activity's input repeats it. */
public final class JobPayloads {
  /** A little below Temporal's limits on a payload and on one workflow task's commands. */
  private static final int MAX_BYTES = 1_800_000;

  private static final int MAX_TASKS_IN_PAGE = 400;
  private static final int MAX_TABLES_REPEATED = 5;

  private JobPayloads() {}

  public static Job requireFitting(Job job) {
    if (sizeOf(job) > MAX_BYTES) {
      throw new InvalidJobException(
          "", "is too large for a workflow; select tables with patterns, or split the job");
    }
    return job;
  }

  /** How many tasks fit in one workflow history. */
  static int pageSize(Job job) {
    return Math.max(1, Math.min(MAX_TASKS_IN_PAGE, MAX_BYTES / sizeOf(job)));
  }

  /** Shortens a long list of tables. The steps after analysis read the tables from the ledger. */
  static Run shortened(Run run) {
    List<TableSpec> tables = run.job().tables();
    if (tables.size() <= MAX_TABLES_REPEATED) {
      return run;
    }
    // Keep an incremental table, because the job's incremental settings are invalid without one.
    int kept =
        IntStream.range(0, tables.size())
            .filter(index -> tables.get(index).mode() == Mode.INCREMENTAL)
            .findFirst()
            .orElse(0);
    ObjectNode document = JobDocuments.toTree(run.job());
    JsonNode entry = document.path("tables").get(kept);
    document.putArray("tables").add(entry);
    return run.withJob(JobDocuments.parse(document));
  }

  private static int sizeOf(Job job) {
    return DefaultDataConverter.STANDARD_INSTANCE.toPayload(job).orElseThrow().getSerializedSize();
  }
}
