package io.rowferry.worker;

import static java.util.stream.Collectors.joining;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.rowferry.workflows.replication.SearchAttributes;
import io.temporal.api.enums.v1.IndexedValueType;
import io.temporal.api.operatorservice.v1.AddSearchAttributesRequest;
import io.temporal.api.operatorservice.v1.OperatorServiceGrpc;
import io.temporal.api.workflowservice.v1.CountWorkflowExecutionsRequest;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc.WorkflowServiceBlockingStub;
import io.temporal.client.WorkflowClient;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** What this worker asks of its Temporal namespace, apart from tasks. */
@Component
final class Namespace {
  private static final Logger log = LoggerFactory.getLogger(Namespace.class);
  private static final long DEADLINE_SECONDS = 5;

  private final WorkflowClient client;
  private final String name;
  private volatile boolean searchable;

  Namespace(WorkflowClient client) {
    this.client = client;
    this.name = client.getOptions().getNamespace();
  }

  /** Why the namespace cannot be used just now, if it cannot. */
  Optional<String> trouble() {
    try {
      var unused =
          service()
              .describeNamespace(DescribeNamespaceRequest.newBuilder().setNamespace(name).build());
      return Optional.empty();
    } catch (StatusRuntimeException e) {
      return Optional.of(
          e.getMessage() + (e.getCause() == null ? "" : ": " + e.getCause().getMessage()));
    }
  }

  void registerSearchAttributes() {
    if (isSearchable()) {
      return;
    }
    AddSearchAttributesRequest.Builder request =
        AddSearchAttributesRequest.newBuilder().setNamespace(name);
    SearchAttributes.NAMES.forEach(
        attribute ->
            request.putSearchAttributes(attribute, IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD));
    try {
      var unused =
          OperatorServiceGrpc.newBlockingStub(service().getChannel())
              .withDeadlineAfter(DEADLINE_SECONDS, TimeUnit.SECONDS)
              .addSearchAttributes(request.build());
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() != Status.Code.ALREADY_EXISTS) {
        log.warn(
            "Runs have no search attributes until the keywords {} are added to the namespace: {}",
            SearchAttributes.NAMES,
            e.getMessage());
      }
    }
  }

  /** Asks by using the attributes, which needs no operator's rights. */
  boolean isSearchable() {
    if (!searchable) {
      String query =
          SearchAttributes.NAMES.stream()
              .map(attribute -> attribute + " = 'none'")
              .collect(joining(" AND "));
      try {
        var unused =
            service()
                .countWorkflowExecutions(
                    CountWorkflowExecutionsRequest.newBuilder()
                        .setNamespace(name)
                        .setQuery(query)
                        .build());
        searchable = true;
      } catch (StatusRuntimeException e) {
        log.debug("The search attributes cannot be used yet: {}", e.getMessage());
      }
    }
    return searchable;
  }

  @Override
  public String toString() {
    return "namespace " + name + " at " + client.getWorkflowServiceStubs().getOptions().getTarget();
  }

  private WorkflowServiceBlockingStub service() {
    return client
        .getWorkflowServiceStubs()
        .blockingStub()
        .withDeadlineAfter(DEADLINE_SECONDS, TimeUnit.SECONDS);
  }
}
