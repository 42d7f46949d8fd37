package io.rowferry.connectors.mongodb;

import com.mongodb.client.MongoIterable;
import io.rowferry.connectors.table.Column;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonType;
import org.bson.RawBsonDocument;

/** The fields of some documents, and the types of their values. */
final class DocumentSample {
  private static final int MOST_FIELDS = 1000;
  private static final long MOST_BYTES_EACH_END = 16L << 20;
  private static final long EXACT_IN_DOUBLE = 1L << 53;

  private final Map<String, Set<FieldType>> fields = new LinkedHashMap<>();
  private final Set<String> withLongIntegers = new HashSet<>();
  private boolean empty = true;
  private boolean onlyMadeIds = true;

  private DocumentSample() {}

  /**
   * Half from each end: the same each time, and with the oldest shape and the newest. A size of 0
   * is all.
   */
  static DocumentSample of(MongoClientSession link, MongoQuery query, int size) {
    DocumentSample sample = new DocumentSample();
    sample.declare(query);
    boolean bothEnds = size > 1 && query.collection().isKeyed() && !query.hasPipeline();
    int first = bothEnds ? (size + 1) / 2 : size;
    if (!sample.readToEnd(link, query.some(first, false), first) && bothEnds) {
      sample.readToEnd(link, query.some(size / 2, true), size / 2);
    }
    return sample;
  }

  boolean isEmpty() {
    return empty;
  }

  /** Whether {@code _id} is only what a sink had to give the rows of a table. */
  boolean hasOnlyMadeIds() {
    return !empty && onlyMadeIds;
  }

  List<String> names() {
    return List.copyOf(fields.keySet());
  }

  /** The narrowest type that holds all the field's values; empty if it had none but null. */
  Optional<FieldType> type(String name) {
    Set<FieldType> types = fields.getOrDefault(name, Set.of());
    if (types.size() <= 1) {
      return types.stream().findFirst();
    }
    if (!types.stream().allMatch(FieldType::isNumber)) {
      return Optional.of(FieldType.ANY);
    }
    return Optional.of(
        types.contains(FieldType.DECIMAL) || withLongIntegers.contains(name)
            ? FieldType.DECIMAL
            : FieldType.DOUBLE);
  }

  /**
   * What a projection asks for is a column, in its order, whether or not a sampled document has it.
   */
  private void declare(MongoQuery query) {
    BsonDocument projection = query.projection();
    if (query.keepsIds() && !projection.containsKey(CommandDocuments.ID)) {
      typesOf(CommandDocuments.ID);
    }
    projection.forEach(
        (path, projected) -> {
          if (MongoQuery.isSwitch(projected)
              ? MongoQuery.isOn(projected)
              : !projected.isDocument()) {
            typesOf(path.replaceFirst("(?s)\\..*", ""));
          }
        });
    onlyMadeIds = !projection.containsKey(CommandDocuments.ID);
  }

  private boolean readToEnd(
      MongoClientSession link, MongoIterable<RawBsonDocument> query, int limit) {
    try (MongoClientSession.Cursor cursor = link.open(query)) {
      long bytes = 0;
      for (int read = 0; limit == 0 || (read < limit && bytes < MOST_BYTES_EACH_END); read++) {
        RawBsonDocument document = cursor.next();
        if (document == null) {
          return true;
        }
        BsonCursor field = BsonCursor.of(document);
        bytes += field.documentLength();
        empty = false;
        while (field.next()) {
          add(field);
        }
      }
      return false;
    }
  }

  private void add(BsonCursor field) {
    String name = field.name();
    onlyMadeIds &= !field.isId() || GeneratedIds.isMade(field);
    // A field that cannot be a column is dealt with when it is read, as one that was never seen.
    if ((fields.size() >= MOST_FIELDS && !fields.containsKey(name))
        || name.equals(Column.REST.name())
        || !field.isUtf8(field.start + 1, field.value - 1)) {
      return;
    }
    Set<FieldType> types = typesOf(name);
    if (field.type() != BsonType.NULL) {
      types.add(FieldType.seenIn(field));
    }
    if (field.type() == BsonType.INT64
        && (field.integer() > EXACT_IN_DOUBLE || field.integer() < -EXACT_IN_DOUBLE)) {
      withLongIntegers.add(name);
    }
  }

  private Set<FieldType> typesOf(String name) {
    return fields.computeIfAbsent(name, absent -> EnumSet.noneOf(FieldType.class));
  }
}
