package io.rowferry.workflows.run;

import io.temporal.activity.ActivityInterface;

/** The activity that calls a job's webhook when a run ends. */
@ActivityInterface
public interface WebhookSteps {
  int ATTEMPTS = 5;

  /** Every attempt sends the same {@code delivery} id, so that a receiver can drop duplicates. */
  void callWebhook(String url, String delivery, Outcome outcome);
}
