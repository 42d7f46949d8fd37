package io.rowferry.cli.submit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.rowferry.cli.command.CommandFailure;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Calls the API as one user. Signs in again when the token expires, and waits for a restart. */
public final class ApiClient {
  private static final String INVALID_URL =
      "--api must be an address such as http://127.0.0.1:8080.";
  private static final Duration MAX_OUTAGE = Duration.ofMinutes(5);

  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(10))
          .build();
  private final String base;
  private final String credentials;
  private final Consumer<String> warn;
  private String token = "";

  public ApiClient(String url, String user, String password, Consumer<String> warn) {
    if (!url.matches("https?://[\\w.:\\[\\]-]+(/[\\w./~-]*)?")) {
      throw new CommandFailure(INVALID_URL);
    }
    base = url.replaceFirst("/+$", "");
    credentials =
        JsonNodeFactory.instance
            .objectNode()
            .put("username", user)
            .put("password", password)
            .toString();
    this.warn = warn;
  }

  String base() {
    return base;
  }

  /** Does not retry, because no run has started yet. */
  public void signIn() {
    try {
      renew();
    } catch (IOException e) {
      throw new CommandFailure(
          unreachable(e) + " Start it with 'rowferry up', or name another with --api.");
    }
  }

  public JsonNode get(String path) {
    return sendWithRetries(request(path));
  }

  /** The key makes it safe to send again. */
  public JsonNode post(String path, String body, String idempotencyKey) {
    return sendWithRetries(postRequest(path, body).header("Idempotency-Key", idempotencyKey));
  }

  private JsonNode sendWithRetries(HttpRequest.Builder request) {
    Instant end = Instant.now().plus(MAX_OUTAGE);
    while (true) {
      try {
        HttpResponse<String> reply = send(request.setHeader("Authorization", "Bearer " + token));
        if (reply.statusCode() == HttpURLConnection.HTTP_UNAUTHORIZED) {
          renew();
          reply = send(request.setHeader("Authorization", "Bearer " + token));
        }
        return bodyOf(reply);
      } catch (IOException e) {
        if (Instant.now().isAfter(end)) {
          throw new CommandFailure(unreachable(e) + " A run that has already started continues.");
        }
        warn.accept(unreachable(e) + " Trying again.");
        LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
      }
    }
  }

  private void renew() throws IOException {
    token = bodyOf(send(postRequest("/auth/signin", credentials))).path("token").asText();
  }

  private HttpRequest.Builder postRequest(String path, String body) {
    return request(path)
        .header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(body));
  }

  private HttpRequest.Builder request(String path) {
    try {
      return HttpRequest.newBuilder(URI.create(base + path)).timeout(Duration.ofMinutes(1));
    } catch (IllegalArgumentException e) {
      throw new CommandFailure(INVALID_URL);
    }
  }

  private HttpResponse<String> send(HttpRequest.Builder request) throws IOException {
    try {
      return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandFailure("Interrupted.");
    }
  }

  private JsonNode bodyOf(HttpResponse<String> reply) throws IOException {
    boolean isJson = reply.headers().firstValue("Content-Type").orElse("").contains("json");
    JsonNode body = new ObjectMapper().readTree(isJson ? reply.body() : "");
    String detail =
        body.path("detail")
            .asText(base + " answered " + reply.statusCode() + ", and not as Rowferry's API does.");
    if (reply.statusCode() > HttpURLConnection.HTTP_INTERNAL_ERROR) {
      throw new IOException(detail);
    }
    if (reply.statusCode() / 100 != 2 || !isJson) {
      throw new CommandFailure(detail);
    }
    return body;
  }

  private String unreachable(IOException failure) {
    return "The API at "
        + base
        + " is not available"
        + (failure.getMessage() == null
            ? "."
            : " (" + failure.getMessage().replaceFirst("\\.$", "") + ").");
  }
}
