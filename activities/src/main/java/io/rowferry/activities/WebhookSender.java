package io.rowferry.activities;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.rowferry.workflows.run.Outcome;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.WebhookSteps;
import io.rowferry.workflows.secret.Secrets;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Set;

/**
 * Posts a run's outcome to a webhook. Messages show only the URL's host, as the rest may be secret.
 */
record WebhookSender(Secrets secrets) implements WebhookSteps {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Set<Integer> RETRYABLE = Set.of(408, 425, 429);

  /** Created on first use, so that a job without a webhook does not wait for TLS to load. */
  private static final class Client {
    static final HttpClient SHARED =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();
  }

  @Override
  public void callWebhook(String url, String delivery, Outcome outcome) {
    HttpRequest request = request(secrets.resolve(url), delivery, outcome);
    String webhook = "The webhook at " + request.uri().getHost();
    try {
      HttpResponse<InputStream> reply =
          Client.SHARED.send(request, HttpResponse.BodyHandlers.ofInputStream());
      reply.body().close();
      int status = reply.statusCode();
      if (status / 100 != 2) {
        throw new StepFailure(
            status >= 500 || RETRYABLE.contains(status)
                ? StepFailure.Kind.TRANSIENT
                : StepFailure.Kind.PERMANENT,
            webhook + " answered " + status + ".");
      }
    } catch (IOException e) {
      throw new StepFailure(
          StepFailure.Kind.TRANSIENT,
          webhook + " did not answer (" + e.getClass().getSimpleName() + ").");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StepFailure(StepFailure.Kind.CANCELLED, "Interrupted.");
    }
  }

  private static HttpRequest request(String url, String delivery, Outcome outcome) {
    try {
      URI uri = URI.create(url);
      HttpRequest.Builder request =
          HttpRequest.newBuilder(uri)
              .timeout(TIMEOUT)
              .header("Content-Type", "application/json")
              .header("Idempotency-Key", delivery)
              .POST(
                  HttpRequest.BodyPublishers.ofString(
                      new ObjectMapper().valueToTree(outcome).toString()));
      if (uri.getUserInfo() != null) {
        request.header(
            "Authorization",
            "Basic " + Base64.getEncoder().encodeToString(uri.getUserInfo().getBytes(UTF_8)));
      }
      return request.build();
    } catch (IllegalArgumentException e) {
      throw new StepFailure(
          StepFailure.Kind.PERMANENT, "The webhook is not a valid http or https URL.");
    }
  }
}
