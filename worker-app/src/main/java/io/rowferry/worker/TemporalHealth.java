package io.rowferry.worker;

import io.rowferry.activities.temporal.TemporalConnectivity;
import io.temporal.worker.WorkerFactory;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.stereotype.Component;

/** Up while the worker polls and Temporal answers. */
@Component("temporal")
final class TemporalHealth implements HealthIndicator {
  private final WorkerFactory factory;
  private final TemporalConnectivity temporal;

  TemporalHealth(WorkerFactory factory, TemporalConnectivity temporal) {
    this.factory = factory;
    this.temporal = temporal;
  }

  @Override
  public Health health() {
    return (temporal.isPolledBy(factory) ? Health.up() : Health.down()).build();
  }
}
