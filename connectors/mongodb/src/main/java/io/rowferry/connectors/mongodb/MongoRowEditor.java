package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;

/** Applies row changes to a collection. Each change takes effect immediately, and is idempotent. */
record MongoRowEditor(MongoClientSession session, Runnable guard) implements RowEditor {
  @Override
  public void delete(TableName table, List<Column> key, RowBatch keys) {
    RowDocuments documents = new RowDocuments(key);
    write(
        table,
        BulkWriter.Operation.DELETE,
        bulk -> {
          for (int row = 0; row < keys.rows(); row++) {
            bulk.add(
                BulkWriter.deletion(
                    MongoMerging.sameKey(copy(documents.document(keys, row)), Column.names(key))));
          }
        });
  }

  /**
   * Deletes only if another unique index could conflict. Otherwise the document is replaced in
   * place.
   */
  @Override
  public void vacate(TableName table, List<Column> key, RowBatch keys) {
    Set<String> fields = Set.copyOf(Column.names(key));
    if (CollectionInfo.require(session, table.name()).indexes(session).stream()
        .anyMatch(
            index ->
                MongoIndexes.isUnique(index)
                    && !index.getDocument("key").keySet().equals(fields))) {
      delete(table, key, keys);
    }
  }

  @Override
  public void put(TableName table, List<Column> columns, List<String> key, RowBatch rows) {
    RowDocuments documents = new RowDocuments(columns);
    write(
        table,
        BulkWriter.Operation.UPDATE,
        bulk -> {
          bulk.keepEmptyTimestamps();
          for (int row = 0; row < rows.rows(); row++) {
            RawBsonDocument document = copy(documents.document(rows, row));
            bulk.add(
                DocumentLoader.upsert(
                    MongoMerging.sameKey(document, key),
                    MongoMerging.merged(document, true, Set.of(), key)));
          }
        });
  }

  /** Also finds a document whose key an earlier attempt has already changed. */
  @Override
  public void update(TableName table, List<Column> columns, List<Column> key, RowBatch rows) {
    RowDocuments values = new RowDocuments(columns);
    RowDocuments keys = new RowDocuments(key);
    List<String> names = Column.names(key);
    for (int row = 0; row < rows.rows(); row++) {
      RawBsonDocument fields = copy(values.document(part(rows, row, 0, columns.size()), 0));
      BsonDocument filter =
          MongoMerging.sameKey(
              copy(keys.document(part(rows, row, columns.size(), key.size()), 0)), names);
      if (set(table, filter, fields, columns) == 0
          && !(fields.keySet().containsAll(names)
              && set(table, MongoMerging.sameKey(fields, names), fields, columns) > 0)) {
        throw StoreException.badRow("The collection has no such document.", null);
      }
    }
  }

  @Override
  public void deleteOneEach(TableName table, List<Column> columns, RowBatch rows) {
    throw StoreException.permanent(
        "Changes can be streamed into a collection only from a table that has a key.");
  }

  @Override
  public void fill(TableName table, Column column, RowBatch value) {
    List<Column> columns = List.of(column);
    set(table, CommandDocuments.of(), copy(new RowDocuments(columns).document(value, 0)), columns);
  }

  @Override
  public boolean takesKeylessTables() {
    return false;
  }

  private long set(
      TableName table, BsonDocument filter, RawBsonDocument fields, List<Column> columns) {
    Set<String> absent = new HashSet<>(Column.names(columns));
    absent.removeAll(fields.keySet());
    BsonDocument merged = MongoMerging.merged(fields, false, absent, List.of());
    return write(
        table,
        BulkWriter.Operation.UPDATE,
        bulk ->
            bulk.add(
                CommandDocuments.of(
                    "q",
                    filter,
                    "u",
                    List.of(CommandDocuments.of("$replaceWith", merged)),
                    "multi",
                    true)));
  }

  private long write(
      TableName table, BulkWriter.Operation operation, Consumer<BulkWriter> statements) {
    try (BulkWriter bulk =
        new BulkWriter(session, guard, CollectionInfo.require(session, table.name()), operation)) {
      statements.accept(bulk);
      return bulk.finish();
    }
  }

  private static RowBatch part(RowBatch rows, int row, int first, int count) {
    RowBatch part = new RowBatch(count, 1);
    IntStream.range(first, first + count).forEach(column -> part.add(rows.cell(row, column)));
    return part;
  }

  private static RawBsonDocument copy(BsonCursor document) {
    return new RawBsonDocument(
        Arrays.copyOfRange(
            document.data, document.origin, document.origin + document.documentLength()));
  }
}
