package io.rowferry.connectors.migration;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.sink.SinkSession;

/** A capability of a source session: it plans a migration from the engine's own DDL. */
public interface SameEnginePlanner extends Capability {
  /** Whether a target of this engine understands the source's DDL. */
  boolean accepts(String targetEngine);

  /** Only reads, from the source and from the target. */
  MigrationPlan plan(PlanRequest request, SinkSession target);
}
