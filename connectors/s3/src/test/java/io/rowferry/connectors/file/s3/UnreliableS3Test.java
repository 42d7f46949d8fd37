package io.rowferry.connectors.file.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.Storage;
import io.rowferry.servers.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Tests failures that a real S3 server cannot be made to produce on demand. */
class UnreliableS3Test {
  private final List<String> seen = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private Storage storage;

  @AfterEach
  void stop() {
    storage.close();
    server.stop(0);
  }

  @Test
  void aDownloadThatBreaksGoesOnInTheSameVersion() throws IOException {
    byte[] object = "0123456789".getBytes(UTF_8);
    serve(
        exchange -> {
          String range = exchange.getRequestHeaders().getFirst("Range");
          seen.add(range + " " + exchange.getRequestHeaders().getFirst("If-Match"));
          int start = range.charAt("bytes=".length()) - '0';
          exchange.getResponseHeaders().add("ETag", "one");
          exchange.getResponseHeaders().add("Content-Range", "bytes " + start + "-9/10");
          exchange.sendResponseHeaders(206, object.length - start);
          exchange.getResponseBody().write(object, start, Math.min(4, object.length - start));
          exchange.getResponseBody().flush();
          exchange.getResponseBody().close();
        });
    try (InputStream in = storage.read("file", 0, object.length)) {
      assertThat(in.readAllBytes()).isEqualTo(object);
    }
    assertThat(seen).containsExactly("bytes=0-9 null", "bytes=4-9 one", "bytes=8-9 one");
  }

  @Test
  void aWriterWhoseAnswerIsLostKnowsItsOwnObject() throws IOException {
    String header = "x-amz-meta-rowferry-writer";
    serve(
        exchange -> {
          if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.getResponseHeaders().add(header, seen.get(0));
            answer(exchange, 200, "");
          } else if (seen.isEmpty()) {
            seen.add(exchange.getRequestHeaders().getFirst(header));
            answer(exchange, 500, "InternalError");
          } else {
            answer(exchange, 412, "PreconditionFailed");
          }
        });
    assertThat(storage.createIfAbsent("entry", new byte[1])).isTrue();
    assertThat(storage.createIfAbsent("entry", new byte[1])).isFalse();
  }

  @Test
  void aServerThatIgnoresConditionsIsNoSink() throws IOException {
    serve(exchange -> answer(exchange, 200, ""));
    assertThatThrownBy(() -> storage.createIfAbsent("entry", new byte[1]))
        .hasMessageContaining("ignores If-None-Match");
  }

  @Test
  void aServerThatIgnoresIfMatchGetsNoAppend() throws IOException {
    serve(
        exchange -> {
          seen.add(exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath());
          if (exchange.getRequestHeaders().containsKey("Range")) {
            exchange.getResponseHeaders().add("ETag", "one");
            exchange.getResponseHeaders().add("Content-Range", "bytes 0-0/1");
          }
          answer(exchange, 200, "");
        });

    assertThatThrownBy(() -> storage.moveIfUnchanged("joined", "file", storage.find("file")))
        .hasMessageContaining("ignores If-Match");
    assertThat(seen).doesNotContain("PUT /bucket/file");
  }

  @Test
  void aBusyServerMayBeTriedAgain() throws IOException {
    serve(exchange -> answer(exchange, 503, "ServiceUnavailable"));
    assertThatThrownBy(() -> storage.find("file"))
        .isInstanceOfSatisfying(
            StoreException.class,
            e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.TRANSIENT));
  }

  private void serve(HttpHandler handler) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", handler);
    server.start();
    String url = "s3://" + Ports.HOST + ":" + server.getAddress().getPort() + "/bucket";
    Map<String, String> parameters = Map.of("region", "eu-west-1", "secure-connection", "false");
    storage =
        new S3Provider().open(new StoreAddress(url, "access", "secret", parameters)).storage();
  }

  private static void answer(HttpExchange exchange, int status, String code) throws IOException {
    try (exchange) {
      exchange.getRequestBody().readAllBytes();
      exchange.sendResponseHeaders(status, code.isEmpty() ? -1 : 0);
      if (!code.isEmpty()) {
        exchange
            .getResponseBody()
            .write(("<Error><Code>" + code + "</Code></Error>").getBytes(UTF_8));
      }
    }
  }
}
