package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.bson.BsonDocument;

/** Describes a query's results as a table. */
final class QuerySchema {
  private static final List<String> COPIED_OPTIONS =
      List.of("collation", "clusteredIndex", "changeStreamPreAndPostImages");
  private static final List<String> VALIDATION =
      List.of("validator", "validationLevel", "validationAction");
  private static final List<String> UNCOPIED_OPTIONS =
      List.of("capped", "timeseries", "expireAfterSeconds", "encryptedFields");

  private final TableName name;
  private final MongoQuery query;
  private final DocumentSample sample;
  private final List<BsonDocument> indexes;

  QuerySchema(MongoClientSession session, Selection selection, int sampleSize) {
    name = selection.table();
    query = new MongoQuery(session, selection);
    sample = DocumentSample.of(session, query, sampleSize);
    indexes = isCollection() ? query.collection().indexes(session) : List.of();
  }

  /** Uses the columns at the job's other end to decide what the sample leaves open. */
  Table table(List<Column> expected) {
    Table hints = Table.of(name, Table.Storage.ORDINARY, expected);
    Set<String> names = new LinkedHashSet<>(sample.names());
    if (sample.isEmpty() && !expected.isEmpty()) {
      names = new LinkedHashSet<>(Column.names(expected));
    } else if (sample.hasOnlyGeneratedIds()
        && names.size() > 1
        && hints.column(CommandDocuments.ID).isEmpty()) {
      names.remove(CommandDocuments.ID);
    } else if (names.isEmpty()) {
      names.add(CommandDocuments.ID);
    }
    List<Column> columns =
        names.stream()
            .map(
                field ->
                    type(field, hints)
                        .column(field, !(field.equals(CommandDocuments.ID) && query.keepsIds())))
            .toList();
    List<Index> described = new ArrayList<>(MongoIndexes.describe(indexes, names));
    List<String> key = List.of();
    if (query.keepsIds() && names.contains(CommandDocuments.ID)) {
      key = List.of(CommandDocuments.ID);
    } else {
      for (Index index : List.copyOf(described)) {
        if (index.name().equals(MongoIndexes.PRIMARY_KEY)
            && index.unique()
            && !index.columns().isEmpty()) {
          key = index.columns();
          described.remove(index);
        }
      }
    }
    return new Table(
        name,
        query.collection().isView() || query.hasPipeline()
            ? Table.Storage.VIEW
            : Table.Storage.ORDINARY,
        columns,
        key,
        described,
        List.of(),
        nativeParts());
  }

  private boolean isCollection() {
    return !query.collection().isView()
        && !query.hasPipeline()
        && query.projection().values().stream().allMatch(MongoQuery::isProjectionFlag);
  }

  private FieldType type(String field, Table hints) {
    Optional<FieldType> seen = sample.type(field);
    Optional<FieldType> hint =
        hints.column(field).map(column -> FieldType.forValueType(column.type()));
    if (hint.filter(FieldType::isJson).isPresent()) {
      return FieldType.ANY;
    }
    if (seen.isEmpty()) {
      return hint.map(
              type ->
                  type == FieldType.INT
                      ? FieldType.LONG
                      : type == FieldType.DAY ? FieldType.DATE : type)
          .orElse(field.equals(CommandDocuments.ID) ? FieldType.OBJECT_ID : FieldType.STRING);
    }
    // The sample has only integers, but other documents may have fractions that the sink accepts.
    return seen.get() == FieldType.LONG
            && hint.filter(type -> type == FieldType.DECIMAL || type == FieldType.DOUBLE)
                .isPresent()
        ? FieldType.DECIMAL
        : seen.get();
  }

  private NativeParts nativeParts() {
    BsonDocument options = isCollection() ? query.collection().options() : CommandDocuments.of();
    List<NativeParts.Clause> clauses = new ArrayList<>();
    COPIED_OPTIONS.forEach(option -> addClause(clauses, options, List.of(option)));
    addClause(clauses, options, VALIDATION);
    return new NativeParts(
        null,
        clauses,
        List.of(),
        UNCOPIED_OPTIONS.stream()
            .filter(options::containsKey)
            .map(option -> "the option " + option)
            .toList());
  }

  private static void addClause(
      List<NativeParts.Clause> clauses, BsonDocument options, List<String> names) {
    if (options.containsKey(names.get(0))) {
      BsonDocument some = options.clone();
      some.keySet().retainAll(names);
      clauses.add(new NativeParts.Clause(names.get(0), null, some.toJson()));
    }
  }
}
