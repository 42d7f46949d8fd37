package io.rowferry.worker;

import static java.util.stream.Collectors.joining;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.rowferry.activities.temporal.TemporalConnectivity;
import io.rowferry.workflows.replication.SearchAttributes;
import io.temporal.api.enums.v1.IndexedValueType;
import io.temporal.api.operatorservice.v1.AddSearchAttributesRequest;
import io.temporal.api.operatorservice.v1.OperatorServiceGrpc;
import io.temporal.api.workflowservice.v1.CountWorkflowExecutionsRequest;
import io.temporal.api.workflowservice.v1.WorkflowServiceGrpc.WorkflowServiceBlockingStub;
import io.temporal.client.WorkflowClient;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Registers and checks Rowferry's search attributes in the Temporal namespace. */
@Component
final class TemporalNamespace {
  private static final Logger log = LoggerFactory.getLogger(TemporalNamespace.class);
  private static final long DEADLINE_SECONDS = 5;

  private final TemporalConnectivity temporal;
  private final String name;
  private volatile boolean searchable;

  TemporalNamespace(WorkflowClient client, TemporalConnectivity temporal) {
    this.temporal = temporal;
    this.name = client.getOptions().getNamespace();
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

  /** Checks by running a query with the attributes, which needs no operator's rights. */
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

  private WorkflowServiceBlockingStub service() {
    return temporal.service();
  }
}
