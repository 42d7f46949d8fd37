package io.rowferry.workflows.replication;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.workflows.migration.MigrationSummary;
import io.rowferry.workflows.run.WorkTotals;
import io.temporal.workflow.QueryMethod;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import org.jspecify.annotations.Nullable;

/** One run of a migration, or its assessment. The report's pages are in the history. */
@WorkflowInterface
public interface MigrationWorkflow {
  String TYPE = "MigrationWorkflow";

  /** The document's field that asks for an assessment, which changes nothing. */
  String ASSESS = "assess";

  /** Takes the document unparsed, so that an invalid one fails the run with a clear message. */
  @WorkflowMethod
  MigrationSummary run(@Nullable JsonNode document);

  /** The progress of the load. */
  @QueryMethod
  Progress progress();

  /** Sent by the {@link ChunksWorkflow} with the totals of the whole load. */
  @SignalMethod
  void copied(WorkTotals done);
}
