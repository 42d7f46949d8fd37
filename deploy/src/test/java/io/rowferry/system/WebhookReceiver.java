package io.rowferry.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import io.rowferry.servers.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A webhook's receiver on loopback. It answers its first call with a 503. */
final class WebhookReceiver implements AutoCloseable {
  record Call(String path, String key, JsonNode body) {}

  final List<Call> calls = new CopyOnWriteArrayList<>();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  WebhookReceiver() throws IOException {
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            calls.add(
                new Call(
                    exchange.getRequestURI().getPath(),
                    exchange.getRequestHeaders().getFirst("Idempotency-Key"),
                    ApiClient.JSON.readTree(exchange.getRequestBody())));
            exchange.sendResponseHeaders(calls.size() == 1 ? 503 : 204, -1);
          }
        });
    server.start();
  }

  String url(String path) {
    return "http://" + Ports.HOST + ":" + server.getAddress().getPort() + path;
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
