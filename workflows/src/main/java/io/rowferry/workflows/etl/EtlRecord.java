package io.rowferry.workflows.etl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.Serial;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One posted record. Each value is kept as its JSON text, so that no number is rounded.
 *
 * @param id the text of its {@code id}, a key that matches in any letter case
 */
public record EtlRecord(String id, Map<String, String> fields) {
  public static final int MAX_RECORDS = 10_000;
  public static final int MAX_ID_LENGTH = 255;

  private static final JsonFactory JSON = new JsonFactory();

  /** Thrown for a record that cannot be stored. */
  public static final class InvalidRecordException extends RuntimeException {
    @Serial private static final long serialVersionUID = 1;

    private final int index;
    private final String field;

    public InvalidRecordException(int index, String field, String problem) {
      super(problem, null, false, false);
      this.index = index;
      this.field = field;
    }

    public Refusal refusal() {
      return new Refusal(index, field, requireNonNull(getMessage()));
    }
  }

  /** The text must be a well-formed JSON array. */
  public static List<EtlRecord> parseAll(String array) {
    try (JsonParser parser = JSON.createParser(array)) {
      List<EtlRecord> records = new ArrayList<>();
      parser.nextToken();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        records.add(parse(parser, records.size()));
      }
      return records;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String toJson() {
    return fields.entrySet().stream()
        .map(field -> quote(field.getKey()) + ":" + field.getValue())
        .collect(joining(",", "{", "}"));
  }

  public static String quote(String text) {
    return TextNode.valueOf(text).toString();
  }

  private static EtlRecord parse(JsonParser parser, int index) throws IOException {
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      throw new InvalidRecordException(index, "", "must be a JSON object");
    }
    String id = null;
    Map<String, String> fields = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      JsonToken token = parser.nextToken();
      if (name.equalsIgnoreCase("id")) {
        if (id != null) {
          throw new InvalidRecordException(index, name, "is a second id");
        }
        id = token == JsonToken.VALUE_STRING || token.isNumeric() ? parser.getText() : "";
        if (id.isBlank()
            || id.length() > MAX_ID_LENGTH
            || id.matches("(?s).*[\\p{Cc}\\p{Zl}\\p{Zp}].*")) {
          throw new InvalidRecordException(
              index,
              name,
              "must be a number, or one line of 1 to " + MAX_ID_LENGTH + " characters");
        }
      }
      String value = verbatim(parser);
      if (!UTF_8.newEncoder().canEncode(name + " " + value)) {
        throw new InvalidRecordException(
            index, name, "holds half of a surrogate pair, which is no character");
      }
      fields.put(name, value);
    }
    if (id == null) {
      throw new InvalidRecordException(index, "id", "is missing");
    }
    return new EtlRecord(id, fields);
  }

  /** Returns the parser's current value as JSON, with each number exactly as it was written. */
  private static String verbatim(JsonParser parser) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator generator = JSON.createGenerator(text)) {
      do {
        if (parser.currentToken().isNumeric()) {
          generator.writeNumber(parser.getText());
        } else {
          generator.copyCurrentEvent(parser);
        }
      } while (!generator.getOutputContext().inRoot() && parser.nextToken() != null);
    }
    return text.toString();
  }
}
