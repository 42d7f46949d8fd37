package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** Converts between MongoDB's index descriptions and Rowferry's {@link Index}. */
final class MongoIndexes {
  /** The name of the unique index that represents a table's primary key. */
  static final String PRIMARY_KEY = "primary_key";

  /** The name of the index that exists only during a merge. */
  static final String TEMPORARY = "rowferry_key";

  private static final Set<String> PLAIN_INDEX_OPTIONS = Set.of("key", "unique", "background");

  private MongoIndexes() {}

  static List<Index> describe(List<BsonDocument> listed, Set<String> fields) {
    return listed.stream()
        .map(index -> describe(index, fields))
        .filter(index -> !index.name().equals(TEMPORARY))
        .toList();
  }

  static boolean isUnique(BsonDocument index) {
    BsonValue unique = index.get("unique");
    return unique != null && MongoQuery.isProjectionFlag(unique) && MongoQuery.isOn(unique);
  }

  static SchemaObject object(TableName table, String name, BsonDocument definition) {
    BsonDocument index = CommandDocuments.of("name", name);
    index.putAll(definition);
    return new SchemaObject(
        SchemaObject.Type.INDEX,
        table,
        name,
        CommandDocuments.of("createIndexes", table.name(), "indexes", List.of(index)).toJson(),
        CommandDocuments.of("dropIndexes", table.name(), "index", name).toJson());
  }

  static BsonDocument definition(BsonDocument listed) {
    BsonDocument definition = listed.clone();
    definition.keySet().removeAll(Set.of("v", "ns", "name"));
    return definition;
  }

  private static Index describe(BsonDocument listed, Set<String> fields) {
    BsonDocument definition = definition(listed);
    BsonDocument keys = definition.getDocument("key");
    boolean plain =
        PLAIN_INDEX_OPTIONS.containsAll(definition.keySet())
            && fields.containsAll(keys.keySet())
            && keys.keySet().stream().allMatch(CommandDocuments::isPlain)
            && keys.values().stream().allMatch(BsonValue::isNumber);
    return new Index(
        listed.getString("name").getValue(),
        plain ? List.copyOf(keys.keySet()) : List.of(),
        isUnique(listed),
        definition.toJson());
  }
}
