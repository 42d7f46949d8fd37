package io.rowferry.system;

import io.rowferry.servers.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Forwards one loopback port to another, until it is told to discard all traffic. */
final class StallingProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private volatile boolean stalled;

  StallingProxy(String address) throws IOException {
    int port = Integer.parseInt(address.substring(address.indexOf(':') + 1));
    threads.execute(() -> accept(port));
  }

  String address() {
    return Ports.HOST + ":" + listener.getLocalPort();
  }

  void stall() {
    stalled = true;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    threads.shutdownNow();
  }

  private void accept(int port) {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
        sockets.addAll(List.of(client, server));
        threads.execute(() -> forward(client, server));
        threads.execute(() -> forward(server, client));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void forward(Socket from, Socket to) {
    byte[] buffer = new byte[16_384];
    try (to) {
      to.setTcpNoDelay(true);
      InputStream input = from.getInputStream();
      for (int length = input.read(buffer); length > 0; length = input.read(buffer)) {
        if (!stalled) {
          to.getOutputStream().write(buffer, 0, length);
        }
      }
    } catch (IOException closed) {
      // One side has closed the connection, so the other side is closed too.
    }
  }
}
