package io.rowferry.activities.temporal;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.workflows.etl.EtlBatch;
import io.rowferry.workflows.etl.EtlSteps;
import io.rowferry.workflows.etl.Refusal;
import io.rowferry.workflows.inspect.Inspections;
import io.rowferry.workflows.inspect.PlanPreview;
import io.rowferry.workflows.inspect.Reach;
import io.rowferry.workflows.inspect.TableList;
import io.rowferry.workflows.job.Connection;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.Outcome;
import io.rowferry.workflows.run.WebhookSteps;
import org.jspecify.annotations.Nullable;

/** The short activities: connection tests, table lists, plans, posted records and webhooks. */
public record ServiceActivities(ReplicationEngine engine, ActivityAttempts attempts)
    implements Inspections, EtlSteps, WebhookSteps {
  @Override
  public Reach testConnection(Connection connection) {
    return attempts.run(attempt -> engine.inspections(attempt).testConnection(connection));
  }

  @Override
  public TableList listTables(Connection connection, String containing) {
    return attempts.run(attempt -> engine.inspections(attempt).listTables(connection, containing));
  }

  @Override
  public PlanPreview plan(Job job) {
    return attempts.run(attempt -> engine.inspections(attempt).plan(job));
  }

  @Override
  public @Nullable Refusal storeRecords(EtlBatch batch) {
    return attempts.run(attempt -> engine.etl(attempt).storeRecords(batch));
  }

  @Override
  public void callWebhook(String url, String delivery, Outcome outcome) {
    attempts.run(
        attempt -> {
          engine.webhooks().callWebhook(url, delivery, outcome);
          return true;
        });
  }
}
