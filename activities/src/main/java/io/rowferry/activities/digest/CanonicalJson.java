package io.rowferry.activities.digest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.HashSink;
import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.rowferry.activities.value.JsonConversions;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Hashes a JSON document by its content. Spacing, escapes, number formats and key order are
 * ignored.
 */
final class CanonicalJson implements CanonicalForm {
  private final HashStream128 stream = RowHasher.HASHER.hashStream();

  /**
   * An open object or array. Its hash is the sum of its members' hashes, each with its name or
   * index.
   */
  private static final class Container {
    String name = "";
    long place;
    long high;
    long low;
  }

  @Override
  public void put(byte[] data, int from, int to, HashSink hash) {
    // An explicit stack, because a document may be nested too deeply for recursion.
    Deque<Container> around = new ArrayDeque<>();
    Container inner = new Container();
    try (JsonParser parser = JsonConversions.parser(new String(data, from, to - from, UTF_8))) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token == JsonToken.FIELD_NAME) {
          inner.name = parser.currentName();
        } else if (token.isStructStart()) {
          around.push(inner);
          inner = new Container();
        } else {
          stream.reset();
          if (token.isStructEnd()) {
            stream.putLong(inner.high).putLong(inner.low).putInt(token.id());
            inner = around.pop();
          } else if (token.isNumeric()) {
            stream
                .putString(parser.getDecimalValue().stripTrailingZeros().toString())
                .putInt(POSITIVE);
          } else {
            stream.putString(parser.getText()).putInt(token.id());
          }
          HashValue128 member =
              stream
                  .putString(inner.name)
                  .putLong(parser.getParsingContext().inObject() ? 0 : ++inner.place)
                  .get();
          inner.high += member.getMostSignificantBits();
          inner.low += member.getLeastSignificantBits();
        }
      }
      hash.putLong(inner.high).putLong(inner.low).putInt(JSON);
    } catch (IOException | NumberFormatException notJson) {
      CanonicalForm.raw(data, from, to, hash);
    }
  }
}
