package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.rowferry.connectors.StoreException;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Set;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonNull;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.Decimal128;
import org.jspecify.annotations.Nullable;

/**
 * Parses JSON into BSON, such that {@link BsonToJson} gives back equivalent JSON. Not thread-safe.
 */
final class JsonToBson {
  private static final int MAX_DEPTH = 100;
  private static final int DECIMAL_DIGITS = 34;
  private static final Set<String> WRAPPERS =
      Set.of(
          "$oid",
          "$date",
          "$numberDecimal",
          "$numberDouble",
          "$binary",
          "$timestamp",
          "$regularExpression",
          "$code",
          "$scope",
          "$symbol",
          "$dbPointer",
          "$minKey",
          "$maxKey",
          "$undefined");
  private static final JsonFactory PARSERS =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(200_000)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private final BsonToJson toJson = new BsonToJson();

  /** Throws BAD_ROW for a value that BSON cannot hold. The caller adds the column's name. */
  BsonValue parse(byte[] data, int start, int length) {
    return unwrap(literal(data, start, length));
  }

  /** Whether neither a double nor a 64-bit integer represents the number exactly. */
  static boolean isOnlyDecimal(BigDecimal number) {
    return !isDouble(number) && !isLong(number);
  }

  static Decimal128 decimal(BigDecimal number) {
    try {
      return new Decimal128(
          number.precision() > DECIMAL_DIGITS ? number.stripTrailingZeros() : number);
    } catch (NumberFormatException e) {
      throw StoreException.badRow(
          "a number would be rounded, since a decimal holds " + DECIMAL_DIGITS + " digits", null);
    }
  }

  static boolean isDouble(BigDecimal number) {
    double nearest = number.doubleValue();
    return Double.isFinite(nearest)
        && new BigDecimal(NumberOutput.toString(nearest, true)).compareTo(number) == 0;
  }

  static boolean isLong(BigDecimal number) {
    return (long) number.precision() - number.scale() < 20
        && number.stripTrailingZeros().scale() <= 0
        && number.toBigInteger().bitLength() < Long.SIZE;
  }

  private static BsonValue literal(byte[] data, int start, int length) {
    try (JsonParser parser = PARSERS.createParser(data, start, length)) {
      parser.nextToken();
      return read(parser, 1);
    } catch (IOException | NumberFormatException e) {
      throw StoreException.badRow("the value is not valid JSON", null);
    }
  }

  private static BsonValue read(JsonParser parser, int depth) throws IOException {
    JsonToken token = parser.currentToken();
    if (token.isStructStart() && depth > MAX_DEPTH) {
      throw StoreException.badRow(
          "the value is nested more than " + MAX_DEPTH + " levels deep", null);
    }
    return switch (token) {
      case START_OBJECT -> {
        BsonDocument members = new BsonDocument();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
          String name = requireValidUnicode(parser.currentName());
          parser.nextToken();
          if (name.indexOf(0) >= 0 || members.put(name, read(parser, depth + 1)) != null) {
            throw StoreException.badRow("a key is repeated, or holds a NUL character", null);
          }
        }
        yield members;
      }
      case START_ARRAY -> {
        BsonArray members = new BsonArray();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          members.add(read(parser, depth + 1));
        }
        yield members;
      }
      case VALUE_STRING -> new BsonString(requireValidUnicode(parser.getText()));
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(parser);
      case VALUE_TRUE, VALUE_FALSE -> BsonBoolean.valueOf(token == JsonToken.VALUE_TRUE);
      default -> BsonNull.VALUE;
    };
  }

  private static BsonValue number(JsonParser parser) throws IOException {
    if (parser.currentToken() == JsonToken.VALUE_NUMBER_INT
        && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
      long integer = parser.getLongValue();
      return integer == (int) integer ? new BsonInt32((int) integer) : new BsonInt64(integer);
    }
    String digits = parser.getText();
    BigDecimal number = new BigDecimal(digits);
    if (isDouble(number)) {
      return new BsonDouble(Double.parseDouble(digits));
    }
    return isLong(number) ? new BsonInt64(number.longValue()) : new BsonDecimal128(decimal(number));
  }

  private static String requireValidUnicode(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (!UTF_8.newEncoder().canEncode(text)) {
          throw StoreException.badRow("a text holds half of a surrogate pair", null);
        }
        break;
      }
    }
    return text;
  }

  private BsonValue unwrap(BsonValue value) {
    if (value instanceof BsonArray members) {
      members.replaceAll(this::unwrap);
    } else if (value instanceof BsonDocument members) {
      BsonValue parsed =
          !members.isEmpty() && WRAPPERS.contains(members.getFirstKey())
              ? parseWrapper(members)
              : null;
      if (parsed != null) {
        return parsed;
      }
      members.replaceAll((name, member) -> unwrap(member));
    }
    return value;
  }

  /**
   * Returns the value that an Extended JSON wrapper stands for. Returns null if the object only
   * looks like a wrapper, or if the value would be formatted differently when read back.
   */
  private @Nullable BsonValue parseWrapper(BsonDocument wrapper) {
    try {
      BsonValue parsed =
          requireNonNull(BsonDocument.parse(new BsonDocument("v", wrapper).toJson()).get("v"));
      byte[] formatted = toJson.format(BsonCursor.at(parsed));
      return !parsed.isDocument() && literal(formatted, 0, formatted.length).equals(wrapper)
          ? parsed
          : null;
    } catch (RuntimeException noWrapper) {
      // The driver's parser throws half a dozen unrelated classes.
      return null;
    }
  }
}
