package io.rowferry.worker;

import brave.Tracing;
import brave.opentracing.BraveTracer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationPredicate;
import io.rowferry.activities.Engine;
import io.rowferry.activities.temporal.Attempts;
import io.rowferry.activities.temporal.ServiceActivities;
import io.rowferry.activities.temporal.StepActivities;
import io.rowferry.activities.temporal.TemporalReach;
import io.rowferry.workflows.run.Host;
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
  TemporalReach temporalReach(WorkflowClient client) {
    return new TemporalReach(client);
  }

  @Bean
  Engine engine() {
    return new Engine(Secrets.fromEnvironment());
  }

  @Bean
  io.opentracing.Tracer temporalTracer(Tracing tracing) {
    return BraveTracer.create(tracing);
  }

  /** Its only requests are probes and scrapes. */
  @Bean
  ObservationPredicate noRequests() {
    return (name, context) -> !name.startsWith("http.server");
  }

  @Bean
  Attempts attempts(Tracing tracing, MeterRegistry meters) {
    return new Attempts(new ChunkTelemetry(tracing.tracer(), meters));
  }

  @Bean
  ServiceActivities services(Engine engine, Attempts attempts) {
    return new ServiceActivities(engine, attempts);
  }

  @Bean
  StepActivities steps(
      Engine engine, Attempts attempts, WorkerSettings settings, Namespace namespace) {
    return new StepActivities(
        engine,
        attempts,
        () ->
            new Host(
                settings.hostName(), settings.hostPatience().toSeconds(), namespace.isSearchable()),
        settings.chunkSlots());
  }
}
