package io.rowferry.activities.migration;

import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.migration.PlanRequest;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.workflows.job.Job;

/** The two ends of a migration while it is planned and assessed. Both sessions are only read. */
public record PlanningContext(
    Job job,
    PlanRequest request,
    SourceSession source,
    SinkSession target,
    String sourceEngine,
    String targetEngine,
    StorePools stores,
    Attempt attempt) {}
