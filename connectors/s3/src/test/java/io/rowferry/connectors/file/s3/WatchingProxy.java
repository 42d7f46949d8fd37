package io.rowferry.connectors.file.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.Predicate;

/** A proxy for a test server, which shows each request to a watcher before it forwards it. */
final class WatchingProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private volatile Predicate<String> watcher = sent -> true;

  WatchingProxy(int serverPort) throws IOException {
    inBackground(
        () -> {
          while (!listener.isClosed()) {
            Socket client = listener.accept();
            Socket server = new Socket(listener.getInetAddress(), serverPort);
            inBackground(() -> pass(client, server, sent -> watcher.test(sent)));
            inBackground(() -> pass(server, client, answer -> true));
          }
        });
  }

  String address() {
    return listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
  }

  /** If the watcher returns false, the connection is cut instead. */
  void watch(Predicate<String> next) {
    watcher = next;
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private static void pass(Socket from, Socket to, Predicate<String> allowed) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      byte[] block = new byte[1 << 16];
      int count = in.read(block);
      while (count > 0 && allowed.test(new String(block, 0, count, ISO_8859_1))) {
        to.getOutputStream().write(block, 0, count);
        count = in.read(block);
      }
    }
  }

  private interface Work {
    void run() throws IOException;
  }

  private static void inBackground(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException closed) {
                // The other direction, or the test, has ended.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
