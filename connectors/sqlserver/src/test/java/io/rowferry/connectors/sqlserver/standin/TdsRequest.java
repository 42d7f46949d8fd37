package io.rowferry.connectors.sqlserver.standin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what the driver sends. */
final class TdsRequest {
  private static final int UNBOUNDED = 0xffff;
  private static final int ROW = 0xd1;

  private final ByteBuffer data;

  /** The rows of a bulk load. */
  record Rows(List<String> columns, List<List<Object>> values) {}

  TdsRequest(byte[] message) {
    data = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
  }

  byte[] loginField(int pointer) {
    return Arrays.copyOfRange(
        data.array(), data.getChar(pointer), data.getChar(pointer) + 2 * data.getChar(pointer + 2));
  }

  TdsRequest skipHeaders() {
    data.position(data.getInt());
    return this;
  }

  String rest() {
    return new String(take(data.remaining()), UTF_16LE);
  }

  int procedure() {
    return ByteBuffer.wrap(take(6)).get(2);
  }

  List<Object> arguments() {
    List<Object> values = new ArrayList<>();
    while (data.hasRemaining()) {
      take(2 * octet() + 1);
      values.add(reader().get());
    }
    return values;
  }

  Rows rows() {
    octet();
    List<String> columns = new ArrayList<>();
    List<Supplier<Object>> readers = new ArrayList<>();
    for (int left = data.getChar(); left > 0; left--) {
      take(6);
      readers.add(reader());
      columns.add(new String(take(2 * octet()), UTF_16LE));
    }
    List<List<Object>> values = new ArrayList<>();
    while (octet() == ROW) {
      values.add(readers.stream().map(Supplier::get).toList());
    }
    return new Rows(columns, values);
  }

  /** Reads a type description, and returns a reader for values of that type. */
  private Supplier<Object> reader() {
    int type = octet();
    int size = type < 0xa0 ? octet() : data.getChar();
    int scale = type == 0x6a || type == 0x6c ? take(2)[1] : 0;
    if (type > 0xa5) {
      take(TdsReply.COLLATION.length);
    }
    Function<byte[], Object> value =
        switch (type) {
          case 0x26 ->
              bytes ->
                  bytes.length == 1
                      ? bytes[0] & 0xff
                      : new BigInteger(reversed(bytes, 0)).longValue();
          case 0x68 -> bytes -> bytes[0] != 0;
          case 0x6d ->
              bytes ->
                  bytes.length == 4
                      ? ByteBuffer.wrap(reversed(bytes, 0)).getFloat()
                      : ByteBuffer.wrap(reversed(bytes, 0)).getDouble();
          case 0x6a, 0x6c ->
              bytes ->
                  new BigDecimal(
                      new BigInteger(1, reversed(bytes, 1))
                          .multiply(BigInteger.valueOf(bytes[0] == 0 ? -1 : 1)),
                      scale);
          case 0x6e ->
              bytes -> {
                ByteBuffer halves = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
                return BigDecimal.valueOf(
                    bytes.length == 4
                        ? halves.getInt()
                        : (long) halves.getInt() << 32 | Integer.toUnsignedLong(halves.getInt()),
                    4);
              };
          case 0xa5 -> bytes -> bytes;
          case 0xa7, 0xaf -> bytes -> new String(bytes, ISO_8859_1);
          case 0xe7 -> BuiltinFunctions::fromUnits;
          default -> throw new TdsError(4002, "No such type: " + type);
        };
    return () -> {
      byte[] bytes = size == UNBOUNDED ? chunks() : counted(type < 0xa0);
      if (bytes != null && bytes.length > size && size != UNBOUNDED) {
        throw new TdsError(4815, "Received an invalid column length from the bcp client.");
      }
      return bytes == null ? null : value.apply(bytes);
    };
  }

  private byte @Nullable [] counted(boolean small) {
    int length = small ? octet() : data.getChar();
    return length == (small ? 0 : UNBOUNDED) ? null : take(length);
  }

  private byte @Nullable [] chunks() {
    if (data.getLong() == -1) {
      return null;
    }
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    for (int length = data.getInt(); length > 0; length = data.getInt()) {
      whole.writeBytes(take(length));
    }
    return whole.toByteArray();
  }

  private static byte[] reversed(byte[] bytes, int skipped) {
    byte[] reversed = new byte[bytes.length - skipped];
    for (int i = 0; i < reversed.length; i++) {
      reversed[i] = bytes[bytes.length - 1 - i];
    }
    return reversed;
  }

  private int octet() {
    return data.get() & 0xff;
  }

  private byte[] take(int length) {
    byte[] bytes = new byte[length];
    data.get(bytes);
    return bytes;
  }
}
