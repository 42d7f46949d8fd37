package io.rowferry.system;

import static io.rowferry.system.Fleet.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rowferry.servers.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;

/** A client of the REST API, signed in as the administrator. */
final class Api {
  static final ObjectMapper JSON = new ObjectMapper();

  record Reply(int status, String contentType, JsonNode body) {}

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String base;
  private String token;
  private Instant renewal = Instant.MIN;

  Api(int port) {
    base = "http://" + Ports.HOST + ":" + port;
  }

  Reply signIn(String password) {
    return send(
        "POST",
        "/auth/signin",
        JSON.createObjectNode().put("username", "admin").put("password", password).toString(),
        null);
  }

  String token() {
    if (Instant.now().isAfter(renewal)) {
      token = signIn(Fleet.ADMIN_PASSWORD).body().path("token").asText();
      renewal = Instant.now().plus(Duration.ofMinutes(30));
    }
    return token;
  }

  Reply get(String path) {
    return send("GET", path, "", token());
  }

  Reply post(String path, String body) {
    return send("POST", path, body, token());
  }

  String submit(JsonNode job) {
    Reply reply = post("/api/replications", job.toString());
    assertThat(reply.status()).as(reply.toString()).isEqualTo(202);
    return reply.body().path("id").asText();
  }

  JsonNode status(String id) {
    return get("/api/replications/" + id).body();
  }

  /** Returns the status once at least this many chunks are done and another is in flight. */
  JsonNode awaitChunks(String id, int done) {
    JsonNode status =
        patiently()
            .until(
                () -> status(id),
                now ->
                    hasEnded(now)
                        || (now.at("/chunks/done").asInt() >= done
                            && now.at("/chunks/running").asInt() > 0));
    assertThat(hasEnded(status)).as(status.toString()).isFalse();
    return status;
  }

  JsonNode awaitEnd(String id, String expected) {
    return awaitEnd(id, expected, Duration.ofMinutes(4));
  }

  JsonNode awaitEnd(String id, String expected, Duration patience) {
    JsonNode status = patiently().atMost(patience).until(() -> status(id), Api::hasEnded);
    assertThat(status.path("status").asText()).as(status.toString()).isEqualTo(expected);
    return status;
  }

  /** A problem document, whose status is a number, says nothing of the run. */
  static boolean hasEnded(JsonNode status) {
    return status.has("endedAt");
  }

  Reply send(String method, String path, String body, String bearer) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(base + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .header("Content-Type", "application/json");
    if (bearer != null) {
      request.header("Authorization", "Bearer " + bearer);
    }
    try {
      HttpResponse<String> response =
          http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      return new Reply(
          response.statusCode(),
          response.headers().firstValue("Content-Type").orElse(""),
          JSON.readTree(response.body()));
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
