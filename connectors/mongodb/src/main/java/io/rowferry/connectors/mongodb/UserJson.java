package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.SqlText;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.jspecify.annotations.Nullable;

/** Parses the filter, projection and pipeline that a job gives as text. */
final class UserJson {
  private UserJson() {}

  static BsonDocument filter(@Nullable String text) {
    // Rowferry's messages suggest 1=1 as the filter that selects every row.
    if (text == null || text.matches("\\s*1\\s*=\\s*1\\s*")) {
      return CommandDocuments.of();
    }
    return document(text, "A filter in MongoDB is a JSON object such as {\"status\": \"open\"}");
  }

  /** Accepts a JSON projection or a list of field names. A list selects only those fields. */
  static BsonDocument projection(@Nullable String text) {
    if (text == null || text.strip().equals("*")) {
      return CommandDocuments.of();
    }
    if (text.matches("(?U)\\s*[\\w-]+\\s*(,\\s*[\\w-]+\\s*)*")) {
      BsonDocument projection = CommandDocuments.ascending(SqlText.items(text));
      projection.putIfAbsent(CommandDocuments.ID, new BsonInt32(0));
      return projection;
    }
    return document(
        text,
        "The columns of a collection are a list of names, or a JSON projection such as {\"name\": 1}");
  }

  static List<BsonDocument> pipeline(String text) {
    String help = "A query in MongoDB is a JSON array of stages such as [{\"$match\": {}}]";
    if (!(parse(text, help) instanceof BsonArray stages)
        || !stages.stream()
            .allMatch(stage -> stage instanceof BsonDocument members && members.size() == 1)) {
      throw StoreException.permanent(help + ".");
    }
    List<BsonDocument> pipeline = stages.stream().map(BsonValue::asDocument).toList();
    if (pipeline.stream()
        .anyMatch(stage -> stage.containsKey("$out") || stage.containsKey("$merge"))) {
      throw StoreException.permanent(
          "A source pipeline cannot contain $out or $merge, because Rowferry only reads from a source.");
    }
    return pipeline;
  }

  private static BsonDocument document(String text, String help) {
    if (parse(text, help) instanceof BsonDocument document) {
      return document;
    }
    throw StoreException.permanent(help + ".");
  }

  private static BsonValue parse(String text, String help) {
    BsonArray values;
    try {
      // The parser ignores text after a value. Append a sentinel to check that it read everything.
      values = BsonArray.parse("[" + text + "\n, MaxKey]");
    } catch (RuntimeException e) {
      throw StoreException.permanent(help + ": " + e.getMessage());
    }
    if (values.size() != 2 || values.get(1).getBsonType() != BsonType.MAX_KEY) {
      throw StoreException.permanent(help + ", with nothing after it.");
    }
    return values.get(0);
  }
}
