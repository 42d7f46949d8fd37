package io.rowferry.connectors.mysql.log;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import io.rowferry.connectors.StoreException;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/** A DDL statement in the schema's history. Debezium's records have the same two fields. */
record HistoryRecord(String database, String ddl) {
  private static final JsonFactory JSON = new JsonFactory();

  static HistoryRecord parse(String json) {
    Map<String, String> fields = new HashMap<>();
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        fields.put(name, requireNonNullElse(parser.nextTextValue(), ""));
        parser.skipChildren();
      }
    } catch (IOException e) {
      throw StoreException.permanent(
          "A record of the schema's history cannot be read: " + e.getMessage());
    }
    return new HistoryRecord(
        fields.getOrDefault("databaseName", ""), fields.getOrDefault("ddl", ""));
  }

  String toJson() {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      json.writeStartObject();
      json.writeStringField("databaseName", database);
      json.writeStringField("ddl", ddl);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
