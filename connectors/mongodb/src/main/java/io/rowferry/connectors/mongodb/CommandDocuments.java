package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.StoreException;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** Builds the small BSON documents that make up commands. */
final class CommandDocuments {
  static final String ID = "_id";

  private static final BsonDocumentCodec CODEC = new BsonDocumentCodec();

  private CommandDocuments() {}

  /**
   * Takes alternating names and values. A value is BSON, a string, an int, a boolean or a list of
   * those.
   */
  static BsonDocument of(Object... members) {
    BsonDocument document = new BsonDocument();
    for (int i = 0; i < members.length; i += 2) {
      document.put((String) members[i], value(members[i + 1]));
    }
    return document;
  }

  /** Combines filters with AND. */
  static BsonDocument allOf(List<BsonDocument> filters) {
    List<BsonDocument> some = filters.stream().filter(filter -> !filter.isEmpty()).toList();
    return some.size() > 1 ? of("$and", some) : some.isEmpty() ? of() : some.get(0);
  }

  /** Builds {@code {name: 1, ...}}, for use as index keys, a sort or a projection. */
  static BsonDocument ascending(List<String> names) {
    BsonDocument keys = of();
    names.forEach(name -> keys.put(name, new BsonInt32(1)));
    return keys;
  }

  /** Whether a filter or an index can refer to the field. They read a dot as a path separator. */
  static boolean isPlain(String name) {
    return !name.isEmpty() && !name.startsWith("$") && !name.contains(".");
  }

  static String plain(String name, String role) {
    if (!isPlain(name)) {
      throw StoreException.permanent(
          "MongoDB cannot look up a field called '" + name + "', so it cannot be " + role + ".");
    }
    return name;
  }

  static RawBsonDocument raw(BsonDocument document) {
    return new RawBsonDocument(document, CODEC);
  }

  private static BsonValue value(Object value) {
    if (value instanceof BsonValue bson) {
      return bson;
    } else if (value instanceof String text) {
      return new BsonString(text);
    } else if (value instanceof Integer number) {
      return new BsonInt32(number);
    } else if (value instanceof Boolean truth) {
      return BsonBoolean.valueOf(truth);
    }
    return new BsonArray(((List<?>) value).stream().map(CommandDocuments::value).toList());
  }
}
