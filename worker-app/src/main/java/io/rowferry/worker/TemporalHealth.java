package io.rowferry.worker;

import io.rowferry.activities.temporal.TemporalConnectivity;
import io.temporal.worker.WorkerFactory;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.stereotype.Component;

/** Up while the worker polls and Temporal answers. */
@Component("temporal")
record TemporalHealth(WorkerFactory factory, TemporalConnectivity temporal)
    implements HealthIndicator {

  @Override
  public Health health() {
    return (temporal.isPolledBy(factory) ? Health.up() : Health.down()).build();
  }
}
