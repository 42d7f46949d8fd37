package io.rowferry.connectors.sqlserver.standin;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One connection's packets, as [MS-TDS] lays them out. */
final class TdsConnection implements Runnable {
  private static final int BATCH = 1;
  private static final int RPC = 3;
  private static final int ATTENTION = 6;
  private static final int BULK = 7;
  private static final int LOGIN = 16;
  private static final int PRELOGIN = 18;
  private static final int PREPARE_AND_EXECUTE = 13;
  private static final int HEADER = 8;

  private final Socket socket;
  private final Map<String, StandInCatalog> databases;
  private @Nullable TdsSession session;
  private @Nullable TransactSqlInterpreter interpreter;
  private boolean rowferry;

  TdsConnection(Socket socket, Map<String, StandInCatalog> databases) {
    this.socket = socket;
    this.databases = databases;
  }

  @Override
  public void run() {
    try (socket) {
      socket.setTcpNoDelay(true);
      DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      while (true) {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        ByteBuffer header = ByteBuffer.allocate(HEADER);
        do {
          in.readFully(header.array());
          message.write(in.readNBytes(header.getChar(2) - HEADER));
        } while ((header.get(1) & 1) == 0);
        boolean withdrawn = (header.get(1) & 2) != 0;
        send(
            withdrawn
                ? new TdsReply(false).done(TdsReply.FAILED)
                : answer(header.get(0), new TdsRequest(message.toByteArray())));
      }
    } catch (IOException ended) {
      // The client has left, or KILL has closed the socket.
    } finally {
      if (session != null) {
        session.close();
      }
    }
  }

  private TdsReply answer(int type, TdsRequest request) {
    TdsReply reply = new TdsReply(type == RPC);
    if (type == PRELOGIN) {
      // Version 16, without encryption.
      return reply.bytes(0, 0, 11, 0, 6, 1, 0, 17, 0, 1, 0xff, 16, 0, 0, 0, 0, 0, 2);
    }
    try {
      switch (type) {
        case LOGIN -> logIn(request, reply);
        case BATCH -> execute(request.skipHeaders().rest(), List.of(), reply);
        case RPC -> call(request.skipHeaders(), reply);
        case BULK -> interpreter.load(request, reply);
        case ATTENTION -> {
          return reply.done(TdsReply.ATTENDED);
        }
        default -> throw new TdsError(4002, "No such packet: " + type);
      }
      return reply.done(0);
    } catch (TdsError e) {
      return reply.error(e).done(TdsReply.FAILED);
    } catch (RuntimeException e) {
      return reply
          .error(new TdsError(3624, "The stand-in failed: " + e + " at " + e.getStackTrace()[0]))
          .done(TdsReply.FAILED);
    }
  }

  private void logIn(TdsRequest request, TdsReply reply) {
    String user = new String(request.loginField(40), UTF_16LE);
    byte[] password = request.loginField(44);
    for (int i = 0; i < password.length; i++) {
      int swapped = (password[i] ^ 0xa5) & 0xff;
      password[i] = (byte) (swapped << 4 | swapped >> 4);
    }
    if (!new String(password, UTF_16LE).equals(SqlServerStandIn.PASSWORD)) {
      throw new TdsError(18456, "Login failed for user '" + user + "'.");
    }
    rowferry = new String(request.loginField(48), UTF_16LE).equals("Rowferry");
    session =
        new TdsSession(
            databases.get(new String(request.loginField(68), UTF_16LE)),
            user.equals(SqlServerStandIn.OWNER),
            socket);
    interpreter = new TransactSqlInterpreter(session);
    reply.loggedIn();
  }

  /** The stand-in returns no statement handle, so the driver sends a statement's text each time. */
  private void call(TdsRequest request, TdsReply reply) {
    int procedure = request.procedure();
    List<Object> arguments = request.arguments();
    boolean preparing = procedure == PREPARE_AND_EXECUTE;
    int first = Math.min(arguments.size(), preparing ? 3 : 2);
    session.scoped(
        () ->
            execute(
                (String) arguments.get(preparing ? 2 : 0),
                arguments.subList(first, arguments.size()),
                reply));
  }

  private void execute(String batch, List<Object> arguments, TdsReply reply) {
    if (rowferry) {
      session.contents.receivedBatches.add(batch);
    }
    interpreter.execute(batch, arguments, reply);
  }

  private void send(TdsReply reply) throws IOException {
    byte[] data = reply.toByteArray();
    for (int at = 0; at < data.length; at += TdsReply.PACKET - HEADER) {
      int length = Math.min(TdsReply.PACKET - HEADER, data.length - at);
      socket
          .getOutputStream()
          .write(
              ByteBuffer.allocate(HEADER + length)
                  .put((byte) 4)
                  .put((byte) (at + length == data.length ? 1 : 0))
                  .putShort((short) (HEADER + length))
                  .putInt(0)
                  .put(data, at, length)
                  .array());
    }
  }
}
