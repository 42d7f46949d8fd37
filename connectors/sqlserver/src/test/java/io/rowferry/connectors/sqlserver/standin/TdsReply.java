package io.rowferry.connectors.sqlserver.standin;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.stream.IntStream;

/** Writes the tokens that the driver reads. */
final class TdsReply extends ByteArrayOutputStream {
  static final int[] COLLATION = {0x09, 0x04, 0xd0, 0x00, 0x34};
  static final int PACKET = 8000;
  static final int FAILED = 0x02;
  static final int ATTENDED = 0x20;
  private static final int MORE_AND_COUNTED = 0x11;
  private static final int SELECT = 0xc1;
  private static final int UPDATE = 0xc5;

  private final boolean inProcedure;

  TdsReply(boolean inProcedure) {
    this.inProcedure = inProcedure;
  }

  TdsReply bytes(int... bytes) {
    for (int octet : bytes) {
      write(octet);
    }
    return this;
  }

  TdsReply number(long value, int bytes) {
    for (int i = 0; i < bytes; i++) {
      write((int) (value >> (8 * i)));
    }
    return this;
  }

  TdsReply done(int status) {
    return bytes(inProcedure ? 0xfe : 0xfd).number(status, 4).number(0, 8);
  }

  TdsReply error(TdsError error) {
    String message = error.getMessage().substring(0, Math.min(2000, error.getMessage().length()));
    return token(
        0xaa,
        new TdsReply(false)
            .number(error.number, 4)
            .bytes(1, 16)
            .text(message, 2)
            .bytes(0, 0)
            .number(1, 4));
  }

  void loggedIn() {
    token(0xe3, new TdsReply(false).bytes(7, COLLATION.length).bytes(COLLATION).bytes(0));
    token(0xad, new TdsReply(false).bytes(1, 0x74, 0, 0, 4).text("Stand-in", 1).bytes(16, 0, 0, 0));
    token(0xe3, new TdsReply(false).bytes(4).text(String.valueOf(PACKET), 1).text("4096", 1));
  }

  void changed(long rows) {
    statementDone(UPDATE, rows);
  }

  void result(List<String> names, List<TdsType> types, List<List<Object>> rows) {
    bytes(0x81).number(names.size(), 2);
    for (int i = 0; i < names.size(); i++) {
      types.get(i).describe(number(0, 4).bytes(1, 0));
      text(names.get(i).substring(0, Math.min(128, names.get(i).length())), 1);
    }
    for (List<Object> row : rows) {
      bytes(0xd1);
      IntStream.range(0, types.size()).forEach(i -> types.get(i).write(row.get(i), this));
    }
    statementDone(SELECT, rows.size());
  }

  private void statementDone(int command, long rows) {
    bytes(inProcedure ? 0xff : 0xfd).number(MORE_AND_COUNTED, 2).number(command, 2).number(rows, 8);
  }

  private TdsReply text(String text, int lengthBytes) {
    number(text.length(), lengthBytes).writeBytes(BuiltinFunctions.units(text));
    return this;
  }

  private TdsReply token(int type, TdsReply body) {
    bytes(type).number(body.size(), 2).writeBytes(body.toByteArray());
    return this;
  }
}
