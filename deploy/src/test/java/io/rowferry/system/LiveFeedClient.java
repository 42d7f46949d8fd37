package io.rowferry.system;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.workflows.job.JsonDocuments;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;

/** A reader of the live feed. */
final class LiveFeedClient implements WebSocket.Listener {
  final List<JsonNode> messages = new CopyOnWriteArrayList<>();
  final CompletableFuture<Integer> closed = new CompletableFuture<>();
  private final StringBuilder parts = new StringBuilder();
  private WebSocket socket;

  /** Returns the handshake's status. */
  int open(ApiClient api, String query, String token) {
    WebSocket.Builder builder = HttpClient.newHttpClient().newWebSocketBuilder();
    try {
      socket =
          (token == null ? builder : builder.subprotocols("bearer", token))
              .buildAsync(URI.create(api.base.replace("http", "ws") + "/api/live" + query), this)
              .join();
      return 101;
    } catch (CompletionException e) {
      return ((WebSocketHandshakeException) e.getCause()).getResponse().statusCode();
    }
  }

  void leave() {
    Optional.ofNullable(socket).ifPresent(WebSocket::abort);
  }

  @Override
  public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
    parts.append(text);
    if (last) {
      messages.add(JsonDocuments.tree(parts.toString()));
      parts.setLength(0);
    }
    from.request(1);
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
    closed.complete(code);
    return closed;
  }
}
