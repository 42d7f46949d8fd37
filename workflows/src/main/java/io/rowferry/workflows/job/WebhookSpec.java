package io.rowferry.workflows.job;

import org.jspecify.annotations.Nullable;

/** The URLs that are notified when a run ends. */
public record WebhookSpec(
    @Setting(
            flags = "--webhook-on-success",
            label = "URL",
            help = "Post the result here when the run succeeds.")
        @Nullable String onSuccess,
    @Setting(
            flags = "--webhook-on-failure",
            label = "URL",
            help = "Post the cause here when the run fails, or its verification finds differences.")
        @Nullable String onFailure) {

  public static final WebhookSpec NONE = new WebhookSpec(null, null);

  public WebhookSpec {
    onSuccess = checked(onSuccess, "webhook.onSuccess");
    onFailure = checked(onFailure, "webhook.onFailure");
  }

  private static @Nullable String checked(@Nullable String url, String field) {
    if (url != null && !url.isBlank() && !url.matches("(https?://[^/?#\\s]|\\$\\{)\\S*")) {
      throw new InvalidJobException(
          field, "must be an http:// or https:// URL, or a ${NAME} reference to one");
    }
    return FieldChecks.blankToNull(url);
  }

  @Override
  public String toString() {
    return "Webhooks";
  }
}
