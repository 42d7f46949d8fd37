package io.rowferry.servers;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;

/**
 * Sends a command without arguments to a local mongod. MongoDB's package has no shell that could.
 */
final class MongoCommand {
  private static final int OP_MSG = 2013;
  private static final int HEADER = 21;

  private MongoCommand() {}

  /** Returns the answer with one character for each byte. */
  static String send(int port, String command) {
    // {<command>: {}, $db: "admin"}, less the document's length.
    byte[] fields = ("\3" + command + "\0\5\0\0\0\0\2$db\0\6\0\0\0admin\0\0").getBytes(ISO_8859_1);
    ByteBuffer message =
        ByteBuffer.allocate(HEADER + Integer.BYTES + fields.length).order(LITTLE_ENDIAN);
    message.putInt(message.capacity()).putInt(1).putInt(0).putInt(OP_MSG).putInt(0).put((byte) 0);
    message.putInt(Integer.BYTES + fields.length).put(fields);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write(message.array());
      DataInputStream answer = new DataInputStream(socket.getInputStream());
      int length = Integer.reverseBytes(answer.readInt());
      return new String(answer.readNBytes(length - Integer.BYTES), ISO_8859_1);
    } catch (IOException e) {
      throw new ServerException("MongoDB did not answer " + command + ": " + e.getMessage());
    }
  }
}
