package io.rowferry.activities.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;

/** Conversions to bytes, bits and UUIDs. */
final class BinaryConversions {
  private static final int UUID_BYTES = 16;
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private BinaryConversions() {}

  static Conversion toBinary(ValueType from, ValueType to) {
    if (from.kind() == Kind.UUID && to.length() == UUID_BYTES) {
      return new Conversion(
          Conversion.NEVER,
          cell -> HexFormat.of().parseHex(uuid(TextConversions.decode(cell)).replace("-", "")));
    }
    if (to.length() == 0) {
      return Conversion.NONE;
    }
    return new Conversion(
        (data, start, end) -> fits(end - start, to),
        cell -> {
          checkLength(cell.length, to, "bytes");
          return cell;
        });
  }

  static Conversion toBits(ValueType from, ValueType to) {
    return Conversion.ofText(
        from.kind() == Kind.BITS ? (data, start, end) -> fits(end - start, to) : Conversion.NEVER,
        text -> {
          String bits = from.kind() == Kind.BOOLEAN ? NumberConversions.asDigit(text) : text;
          if (from.kind() == Kind.INTEGER && text.matches("\\d+")) {
            bits = new BigInteger(text).toString(2);
            bits =
                "0"
                        .repeat(
                            to.has(Trait.PADDED)
                                ? (int) Math.max(0, to.length() - bits.length())
                                : 0)
                    + bits;
          }
          if (!bits.matches("[01]*+")) {
            throw new RefusedValue("is not a string of bits");
          }
          checkLength(bits.length(), to, "bits");
          return bits;
        });
  }

  static Conversion toUuid(ValueType from) {
    if (from.kind() != Kind.BINARY) {
      return from.kind() == Kind.UUID && !from.has(Trait.LOOSE)
          ? Conversion.NONE
          : Conversion.ofText(Conversion.NEVER, BinaryConversions::uuid);
    }
    return new Conversion(
        Conversion.NEVER,
        cell -> {
          checkLength(
              cell.length, ValueType.sized(Kind.BINARY, UUID_BYTES).with(Trait.PADDED), "bytes");
          ByteBuffer halves = ByteBuffer.wrap(cell);
          return new UUID(halves.getLong(), halves.getLong()).toString().getBytes(US_ASCII);
        });
  }

  private static String uuid(String text) {
    if (!UUID_TEXT.matcher(text).matches()) {
      throw new RefusedValue("is not a UUID");
    }
    return text.toLowerCase(Locale.ROOT);
  }

  private static boolean fits(int length, ValueType to) {
    return to.length() == 0
        || length == to.length()
        || (length < to.length() && !to.has(Trait.PADDED));
  }

  private static void checkLength(int length, ValueType to, String unit) {
    if (!fits(length, to)) {
      throw new RefusedValue(
          "has "
              + length
              + " "
              + unit
              + ", and the sink holds "
              + (to.has(Trait.PADDED) ? "exactly " : "")
              + to.length());
    }
  }
}
