package io.rowferry.worker;

import brave.Tracing;
import brave.opentracing.BraveTracer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationPredicate;
import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.temporal.ActivityAttempts;
import io.rowferry.activities.temporal.MigrationActivities;
import io.rowferry.activities.temporal.ServiceActivities;
import io.rowferry.activities.temporal.StepActivities;
import io.rowferry.activities.temporal.TemporalConnectivity;
import io.rowferry.workflows.run.WorkerHost;
import io.rowferry.workflows.secret.Secrets;
import io.temporal.client.WorkflowClient;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** The worker. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties(WorkerSettings.class)
public class WorkerApplication {
  public static void main(String[] arguments) {
    SpringApplication.run(WorkerApplication.class, arguments);
  }

  @Bean
  TemporalConnectivity temporalConnectivity(WorkflowClient client) {
    return new TemporalConnectivity(client);
  }

  @Bean
  ReplicationEngine engine() {
    return new ReplicationEngine(Secrets.fromEnvironment());
  }

  @Bean
  io.opentracing.Tracer temporalTracer(Tracing tracing) {
    return BraveTracer.create(tracing);
  }

  /** Do not trace HTTP requests: a worker gets only health probes and metric scrapes. */
  @Bean
  ObservationPredicate noRequests() {
    return (name, context) -> !name.startsWith("http.server");
  }

  @Bean
  ActivityAttempts attempts(Tracing tracing, MeterRegistry meters) {
    return new ActivityAttempts(new ChunkTelemetry(tracing.tracer(), meters));
  }

  @Bean
  ServiceActivities services(ReplicationEngine engine, ActivityAttempts attempts) {
    return new ServiceActivities(engine, attempts);
  }

  @Bean
  StepActivities steps(
      ReplicationEngine engine,
      ActivityAttempts attempts,
      WorkerSettings settings,
      TemporalNamespace namespace) {
    return new StepActivities(
        engine, attempts, () -> host(settings, namespace), settings.chunkSlots());
  }

  @Bean
  MigrationActivities migrations(
      ReplicationEngine engine,
      ActivityAttempts attempts,
      WorkerSettings settings,
      TemporalNamespace namespace) {
    return new MigrationActivities(engine, attempts, () -> host(settings, namespace));
  }

  private static WorkerHost host(WorkerSettings settings, TemporalNamespace namespace) {
    return new WorkerHost(
        settings.hostName(), settings.hostPatience().toSeconds(), namespace.isSearchable());
  }
}
