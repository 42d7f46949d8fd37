package io.rowferry.api;

import static java.util.Objects.requireNonNull;

import brave.Tracing;
import brave.opentracing.BraveTracer;
import io.grpc.StatusRuntimeException;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.observation.ObservationPredicate;
import io.rowferry.api.history.BusySlots;
import io.rowferry.api.history.ReplicationStatus;
import io.rowferry.api.history.RunRepository;
import io.rowferry.api.schedule.ScheduleChanges;
import io.rowferry.api.store.MetadataStore;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import io.temporal.client.WorkflowClient;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.dao.DataAccessException;
import org.springframework.http.server.observation.ServerRequestObservationContext;

/** Health, metrics and traces. */
@Configuration(proxyBeanMethods = false)
class Observability {
  @Bean
  HealthIndicator temporalHealthIndicator(WorkflowClient client) {
    DescribeNamespaceRequest request =
        DescribeNamespaceRequest.newBuilder()
            .setNamespace(client.getOptions().getNamespace())
            .build();
    return () -> {
      try {
        var unused = client.getWorkflowServiceStubs().blockingStub().describeNamespace(request);
        return Health.up().build();
      } catch (StatusRuntimeException e) {
        return Health.down().build();
      }
    };
  }

  @Bean
  HealthIndicator storeHealthIndicator(MetadataStore store) {
    return () -> {
      try {
        return (store.isOpen() ? Health.up() : Health.down()).build();
      } catch (DataAccessException e) {
        return Health.down().build();
      }
    };
  }

  @Bean
  MeterBinder storeMeters(RunRepository runs, BusySlots slots, ScheduleChanges changes) {
    return meters -> {
      for (ReplicationStatus.State state : ReplicationStatus.State.values()) {
        Gauge.builder("rowferry.runs", () -> runs.count(state))
            .description("Runs in the history")
            .tag("status", state.name())
            .register(meters);
      }
      Gauge.builder("rowferry.chunks.running", slots::count)
          .description(
              "Chunks being copied and tables being compared; every active run counts as at least one")
          .register(meters);
      Gauge.builder("rowferry.schedules.pending", () -> changes.jobs().size())
          .description("Jobs whose last change has not reached their Temporal Schedule yet")
          .register(meters);
    };
  }

  @Bean
  io.opentracing.Tracer temporalTracer(Tracing tracing) {
    return BraveTracer.create(tracing);
  }

  /** Trace only API routes. Probes, static files and background tasks would be noise. */
  @Bean
  ObservationPredicate routesOnly() {
    return (name, context) ->
        context instanceof ServerRequestObservationContext request
            && requireNonNull(request.getCarrier()).getRequestURI().matches("/(api|auth)/.*");
  }
}
