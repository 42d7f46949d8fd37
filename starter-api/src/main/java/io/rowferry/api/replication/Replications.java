package io.rowferry.api.replication;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.api.problem.Problem;
import io.rowferry.api.replication.ReplicationStatus.State;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.job.Passwords;
import io.rowferry.workflows.replication.JobPayloads;
import io.rowferry.workflows.replication.Labels;
import io.rowferry.workflows.replication.Progress;
import io.rowferry.workflows.replication.Queue;
import io.rowferry.workflows.replication.ReplicationWorkflow;
import io.rowferry.workflows.replication.VerificationWorkflow;
import io.rowferry.workflows.secret.Secrets;
import io.temporal.api.common.v1.Payloads;
import io.temporal.api.enums.v1.WorkflowIdReusePolicy;
import io.temporal.api.workflow.v1.WorkflowExecutionInfo;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowOptions;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Starts and stops runs. */
@Component
final class Replications {

  private final WorkflowClient client;
  private final Executions executions;
  private final Secrets secrets;
  private final SecureRandom random = new SecureRandom();

  Replications(WorkflowClient client, Executions executions, Secrets secrets) {
    this.client = client;
    this.executions = executions;
    this.secrets = secrets;
  }

  /** Returns the workflow's id. */
  String submit(Job job) {
    String id = stemOf(job) + "-" + HexFormat.of().toHexDigits(random.nextLong());
    start(id, job);
    return id;
  }

  /** Returns the workflow's id. */
  String submitVerification(Job job) {
    String id = "verify-" + stemOf(job) + "-" + HexFormat.of().toHexDigits(random.nextLong());
    start(VerificationWorkflow.TYPE, id, job);
    return id;
  }

  void cancel(String id) {
    cancel(executions.replication(id).getWorkflowExecutionInfo(), "replication");
  }

  void cancel(WorkflowExecutionInfo workflow, String noun) {
    String id = workflow.getExecution().getWorkflowId();
    Problem ended = new Problem(HttpStatus.CONFLICT, "The " + noun + " has already ended.");
    if (Statuses.stateOf(workflow) != State.RUNNING) {
      throw ended;
    }
    try {
      client.newUntypedWorkflowStub(id).cancel();
    } catch (WorkflowNotFoundException e) {
      throw ended;
    }
  }

  /** Resumes under the same id, which lets Temporal refuse the second of two retries. */
  void retry(String id) {
    WorkflowExecutionInfo earlier = executions.replication(id).getWorkflowExecutionInfo();
    Payloads input =
        executions
            .firstEvent(earlier.getExecution())
            .getWorkflowExecutionStartedEventAttributes()
            .getInput();
    JsonNode document =
        input.getPayloadsCount() == 0
            ? null
            : executions.decode(input.getPayloads(0), JsonNode.class);
    try {
      start(
          id,
          JobDocuments.parse(
              JobDocuments.toTree(JobDocuments.parse(document)).put("resume", true)));
    } catch (WorkflowExecutionAlreadyStarted e) {
      throw new Problem(
          HttpStatus.CONFLICT,
          "The replication is running or has completed. Only a failed or cancelled one can be retried; to copy again, submit the job.");
    }
  }

  /** The Web UI's list shows only ids, so an id says what is copied. */
  private static String stemOf(Job job) {
    String database = Passwords.address(job.source().connect()).replaceFirst(".*[/:]", "");
    String name =
        requireNonNullElse(job.source().table(), requireNonNullElse(job.sink().table(), database));
    return name.matches("\\w[\\w.-]{0,63}") ? name : "replication";
  }

  private void start(String id, Job job) {
    start(ReplicationWorkflow.TYPE, id, job);
  }

  private void start(String type, String id, Job job) {
    Job sealed = JobPayloads.requireFitting(secrets.seal(job));
    WorkflowOptions options =
        WorkflowOptions.newBuilder()
            .setWorkflowId(id)
            .setWorkflowIdReusePolicy(
                WorkflowIdReusePolicy.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY)
            .setTaskQueue(Queue.JOBS.shared())
            .setStaticSummary(Labels.summary(sealed.title()))
            .setStaticDetails(type.equals(ReplicationWorkflow.TYPE) ? guidance(id) : null)
            .setMemo(Map.of(Progress.MEMO, Progress.atStart(sealed.title())))
            .build();
    client.newUntypedWorkflowStub(type, options).start(JobDocuments.toTree(sealed));
  }

  /** For the operator who has the run before them in the Web UI, which reads Markdown. */
  private static String guidance(String id) {
    return """
        **Request Cancellation** stops the statements and cleans up the sink. \
        **Terminate** leaves that to the next run or to `rowferry cleanup`.

        After a failure, `POST /api/replications/%s/retry` goes on from the finished chunks."""
        .formatted(id.matches("[\\w.-]+") ? id : "{id}");
  }
}
