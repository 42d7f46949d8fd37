package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;

/**
 * Generates the commands that create a collection and its indexes. Each statement is a command in
 * JSON.
 */
record MongoDdlGenerator(MongoSettings settings) implements DdlGenerator {
  private static final int MILLISECOND_DIGITS = 3;
  private static final int MAX_NAMESPACE_BYTES = 255;

  @Override
  public TableDdl create(Table wanted) {
    TableName table = wanted.name();
    checkName(table.name());
    List<Column> fields = fields(wanted.columns(), name -> Optional.empty());
    List<String> notes = new ArrayList<>();
    List<SchemaObject> deferred = new ArrayList<>();
    BsonDocument create = CommandDocuments.of("create", table.name());
    for (NativeParts.Clause clause : wanted.nativeParts().clauses()) {
      BsonDocument options = BsonDocument.parse(clause.sql());
      if (options.containsKey("validator")) {
        // Add it after the load, because documents older than a validator may violate it.
        BsonDocument change = CommandDocuments.of("collMod", table.name());
        change.putAll(options);
        deferred.add(
            new SchemaObject(
                SchemaObject.Type.CONSTRAINT, table, clause.name(), change.toJson(), ""));
      } else {
        create.putAll(options);
      }
    }
    List<String> statements = new ArrayList<>(List.of(create.toJson()));
    List<String> key = wanted.primaryKey();
    if (!key.isEmpty() && !key.equals(List.of(CommandDocuments.ID))) {
      // Create it before the load, so that it also rejects duplicates from a stale attempt.
      index(table, new Index(MongoIndexes.PRIMARY_KEY, key, true, null), List.of(), notes)
          .ifPresent(index -> statements.add(index.create()));
    }
    Set<String> nullable =
        wanted.columns().stream().filter(Column::nullable).map(Column::name).collect(toSet());
    for (Index index : wanted.indexes()) {
      if (index.definition() != null || !index.columns().equals(key)) {
        List<Column> optional =
            fields.stream()
                .filter(
                    field ->
                        index.unique()
                            && index.columns().contains(field.name())
                            && nullable.contains(field.name()))
                .toList();
        index(table, index, optional, notes).ifPresent(deferred::add);
      }
    }
    if (!wanted.foreignKeys().isEmpty()) {
      notes.add("foreign keys");
    }
    for (Column field : fields) {
      if (settings.timestampsAsText() == null
          && (FieldType.of(field) == FieldType.TIMESTAMP_TEXT
              || FieldType.of(field) == FieldType.INSTANT_TEXT)) {
        notes.add(
            "the type of "
                + field.name()
                + ", which is written as ISO 8601 text because a date holds only milliseconds (--sink-parameter timestamps=date writes dates)");
      }
    }
    return new TableDdl(statements, fields, deferred, notes);
  }

  @Override
  public TableDdl addColumns(Table wanted) {
    return new TableDdl(
        List.of(), fields(wanted.columns(), name -> Optional.empty()), List.of(), List.of());
  }

  /** {@code existingTypes} gives the type that each field already has in the collection. */
  List<Column> fields(List<Column> wanted, Function<String, Optional<FieldType>> existingTypes) {
    List<Column> fields = new ArrayList<>();
    for (Column column : wanted) {
      if (column.name().indexOf(0) >= 0 || column.name().equals(Column.REST.name())) {
        throw StoreException.permanent(
            "A field cannot be called '"
                + column.name().replace("\0", "\\0")
                + "'. Rename it with a transform.");
      }
      FieldType type =
          FieldType.isField(column)
              ? FieldType.of(column)
              : choose(column.type(), existingTypes.apply(column.name()).orElse(FieldType.ANY));
      fields.add(type.column(column.name(), true));
    }
    fields.add(Column.REST);
    return fields;
  }

  private FieldType choose(ValueType type, FieldType present) {
    if (type.kind() == Kind.TIMESTAMP || type.kind() == Kind.INSTANT) {
      boolean subMillisecond = type.precision() > MILLISECOND_DIGITS && !type.has(Trait.LOOSE);
      boolean asText =
          requireNonNullElse(
              settings.timestampsAsText(),
              present == FieldType.STRING || (subMillisecond && present != FieldType.DATE));
      return !asText
          ? FieldType.DATE
          : type.kind() == Kind.INSTANT ? FieldType.INSTANT_TEXT : FieldType.TIMESTAMP_TEXT;
    }
    // Keep the collection's type, because a key of another type would match none of its documents.
    boolean keepsExistingType =
        (type.kind() == Kind.TEXT && present == FieldType.OBJECT_ID)
            || (type.kind() == Kind.UUID && present == FieldType.STRING);
    return keepsExistingType ? present : FieldType.forValueType(type);
  }

  /**
   * MongoDB treats two nulls as duplicates. A unique index is therefore made partial, and excludes
   * documents with a null in an {@code optional} field.
   */
  private static Optional<SchemaObject> index(
      TableName table, Index index, List<Column> optional, List<String> notes) {
    if (index.definition() != null) {
      return Optional.of(
          MongoIndexes.object(table, index.name(), BsonDocument.parse(index.definition())));
    }
    if (!index.columns().stream().allMatch(CommandDocuments::isPlain)
        || optional.stream().anyMatch(field -> FieldType.of(field).isJson())) {
      notes.add("index " + index.name());
      return Optional.empty();
    }
    BsonDocument definition =
        CommandDocuments.of("key", CommandDocuments.ascending(index.columns()));
    if (index.unique()) {
      definition.put("unique", BsonBoolean.TRUE);
    }
    if (!optional.isEmpty()) {
      BsonDocument present = CommandDocuments.of();
      optional.forEach(
          field ->
              present.put(
                  field.name(),
                  CommandDocuments.of(
                      "$type",
                      FieldType.of(field).isNumber() ? "number" : FieldType.of(field).alias())));
      definition.put("partialFilterExpression", present);
    }
    return Optional.of(MongoIndexes.object(table, index.name(), definition));
  }

  private void checkName(String name) {
    if (name.isEmpty()
        || name.contains("$")
        || name.indexOf(0) >= 0
        || name.startsWith("system.")
        || name.startsWith(".")
        || (settings.database() + "." + name).getBytes(UTF_8).length > MAX_NAMESPACE_BYTES) {
      throw StoreException.permanent(
          "A collection cannot be called '" + name + "'. Give it another name in the job.");
    }
  }
}
