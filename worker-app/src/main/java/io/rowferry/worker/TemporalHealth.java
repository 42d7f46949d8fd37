package io.rowferry.worker;

import io.temporal.worker.WorkerFactory;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.stereotype.Component;

/** Up while the worker polls and Temporal answers. */
@Component("temporal")
final class TemporalHealth implements HealthIndicator {
  private final WorkerFactory factory;
  private final Namespace namespace;

  TemporalHealth(WorkerFactory factory, Namespace namespace) {
    this.factory = factory;
    this.namespace = namespace;
  }

  @Override
  public Health health() {
    boolean up = factory.isStarted() && !factory.isShutdown() && namespace.trouble().isEmpty();
    return (up ? Health.up() : Health.down()).build();
  }
}
