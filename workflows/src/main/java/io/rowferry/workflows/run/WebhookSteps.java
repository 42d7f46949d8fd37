package io.rowferry.workflows.run;

import io.temporal.activity.ActivityInterface;

/** Tells the world of a run's end. */
@ActivityInterface
public interface WebhookSteps {
  int ATTEMPTS = 5;

  /** Every attempt carries the same {@code delivery}, by which a receiver can drop a repeat. */
  void callWebhook(String url, String delivery, Outcome outcome);
}
