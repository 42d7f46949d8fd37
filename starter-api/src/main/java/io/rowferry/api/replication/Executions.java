package io.rowferry.api.replication;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.rowferry.api.problem.Problem;
import io.rowferry.workflows.replication.ReplicationWorkflow;
import io.temporal.api.common.v1.Payload;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.enums.v1.HistoryEventFilterType;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionRequest;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionResponse;
import io.temporal.api.workflowservice.v1.GetWorkflowExecutionHistoryRequest;
import io.temporal.api.workflowservice.v1.ListWorkflowExecutionsRequest;
import io.temporal.api.workflowservice.v1.ListWorkflowExecutionsResponse;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc.WorkflowServiceBlockingStub;
import io.temporal.client.WorkflowClient;
import io.temporal.common.converter.DataConverter;
import java.util.Base64;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Reads what the Temporal server itself knows of workflows. Nothing here needs a worker. */
@Component
final class Executions {
  private final WorkflowServiceBlockingStub service;
  private final String namespace;
  private final DataConverter converter;

  Executions(WorkflowClient client) {
    service = client.getWorkflowServiceStubs().blockingStub();
    namespace = client.getOptions().getNamespace();
    converter = client.getOptions().getDataConverter();
  }

  /** The latest run under this id. Other workflows of the namespace are not the API's to show. */
  DescribeWorkflowExecutionResponse replication(String id) {
    return describe(id)
        .filter(
            found ->
                found
                    .getWorkflowExecutionInfo()
                    .getType()
                    .getName()
                    .equals(ReplicationWorkflow.TYPE))
        .orElseThrow(
            () ->
                new Problem(
                    HttpStatus.NOT_FOUND,
                    "No replication has this id. GET /api/replications lists them."));
  }

  Optional<DescribeWorkflowExecutionResponse> describe(String id) {
    try {
      return Optional.of(
          service.describeWorkflowExecution(
              DescribeWorkflowExecutionRequest.newBuilder()
                  .setNamespace(namespace)
                  .setExecution(WorkflowExecution.newBuilder().setWorkflowId(id))
                  .build()));
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() == Status.Code.NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }

  ListWorkflowExecutionsResponse replications(int limit, String page) {
    Problem badPage = Problem.inField("page", "page must be the 'next' of an earlier reply.");
    try {
      return service.listWorkflowExecutions(
          ListWorkflowExecutionsRequest.newBuilder()
              .setNamespace(namespace)
              .setQuery("WorkflowType = '" + ReplicationWorkflow.TYPE + "'")
              .setPageSize(limit)
              .setNextPageToken(ByteString.copyFrom(Base64.getUrlDecoder().decode(page)))
              .build());
    } catch (IllegalArgumentException e) {
      throw badPage;
    } catch (StatusRuntimeException e) {
      throw page.isEmpty() || e.getStatus().getCode() == Status.Code.UNAVAILABLE ? e : badPage;
    }
  }

  HistoryEvent firstEvent(WorkflowExecution execution) {
    return event(execution, HistoryEventFilterType.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT);
  }

  HistoryEvent closeEvent(WorkflowExecution execution) {
    return event(execution, HistoryEventFilterType.HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT);
  }

  <T> T decode(Payload payload, Class<T> type) {
    return converter.fromPayload(payload, type, type);
  }

  private HistoryEvent event(WorkflowExecution execution, HistoryEventFilterType filter) {
    return service
        .getWorkflowExecutionHistory(
            GetWorkflowExecutionHistoryRequest.newBuilder()
                .setNamespace(namespace)
                .setExecution(execution)
                .setHistoryEventFilterType(filter)
                .setMaximumPageSize(1)
                .build())
        .getHistory()
        .getEvents(0);
  }
}
