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

/** Infers a collection's fields and their types from a sample of its documents. */
final class DocumentSample {
  private static final int MAX_FIELDS = 1000;
  private static final long MAX_BYTES_PER_END = 16L << 20;
  private static final long EXACT_IN_DOUBLE = 1L << 53;

  private final Map<String, Set<FieldType>> fields = new LinkedHashMap<>();
  private final Set<String> withLongIntegers = new HashSet<>();
  private boolean empty = true;
  private boolean onlyGeneratedIds = true;

  private DocumentSample() {}

  /**
   * Samples half from each end of the collection. That is repeatable, and covers both the oldest
   * and the newest documents. A size of 0 reads every document.
   */
  static DocumentSample of(MongoClientSession session, MongoQuery query, int size) {
    DocumentSample sample = new DocumentSample();
    sample.declare(query);
    boolean bothEnds = size > 1 && query.collection().isKeyed() && !query.hasPipeline();
    int first = bothEnds ? (size + 1) / 2 : size;
    if (!sample.readToEnd(session, query.take(first, false), first) && bothEnds) {
      sample.readToEnd(session, query.take(size / 2, true), size / 2);
    }
    return sample;
  }

  boolean isEmpty() {
    return empty;
  }

  /**
   * Whether Rowferry generated every sampled {@code _id}, when it copied a table into this
   * collection.
   */
  boolean hasOnlyGeneratedIds() {
    return !empty && onlyGeneratedIds;
  }

  List<String> names() {
    return List.copyOf(fields.keySet());
  }

  /**
   * Returns the narrowest type that holds all the field's values, or empty if they were all null.
   */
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
   * Makes a column of each projected field, in the projection's order, even if no sampled document
   * has it.
   */
  private void declare(MongoQuery query) {
    BsonDocument projection = query.projection();
    if (query.keepsIds() && !projection.containsKey(CommandDocuments.ID)) {
      typesOf(CommandDocuments.ID);
    }
    projection.forEach(
        (path, projected) -> {
          if (MongoQuery.isProjectionFlag(projected)
              ? MongoQuery.isOn(projected)
              : !projected.isDocument()) {
            typesOf(path.replaceFirst("(?s)\\..*", ""));
          }
        });
    onlyGeneratedIds = !projection.containsKey(CommandDocuments.ID);
  }

  private boolean readToEnd(
      MongoClientSession session, MongoIterable<RawBsonDocument> query, int limit) {
    try (MongoClientSession.Cursor cursor = session.open(query)) {
      long bytes = 0;
      for (int read = 0; limit == 0 || (read < limit && bytes < MAX_BYTES_PER_END); read++) {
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
    onlyGeneratedIds &= !field.isId() || GeneratedIds.isGenerated(field);
    // Ignore a field that cannot be a column. Reading then treats it like any unsampled field.
    if ((fields.size() >= MAX_FIELDS && !fields.containsKey(name))
        || name.equals(Column.REST.name())
        || !field.isUtf8(field.start + 1, field.value - 1)) {
      return;
    }
    Set<FieldType> types = typesOf(name);
    if (field.type() != BsonType.NULL) {
      types.add(FieldType.ofValue(field));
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
