package io.rowferry.connectors.mongodb;

import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoIterable;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import org.bson.BsonDateTime;
import org.bson.BsonDecimal128;
import org.bson.BsonDocument;
import org.bson.BsonNull;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Translates a selection into a find command, or into the user's aggregation pipeline. */
final class MongoQuery {
  private static final int BATCH_BYTES = 512 * 1024;
  private static final int MAX_BATCH_DOCUMENTS = 10_000;
  private static final int DEFAULT_BATCH_DOCUMENTS = 500;
  private static final Set<String> PER_DOCUMENT =
      Set.of(
          "$match",
          "$project",
          "$addFields",
          "$set",
          "$unset",
          "$unwind",
          "$lookup",
          "$replaceRoot",
          "$replaceWith",
          "$redact");

  private final MongoClientSession session;
  private final Selection selection;
  private final CollectionInfo collection;
  private final CollectionInfo.Statistics statistics;
  private final BsonDocument filter;
  private final BsonDocument projection;
  private final List<BsonDocument> pipeline;

  /** A stream of documents. Each is valid only until the next call. */
  interface Results {
    @Nullable BsonCursor next();
  }

  /**
   * The filter that selects one chunk's documents.
   *
   * @param ofResults true if the filter applies to the pipeline's output, false if to its input
   */
  record ChunkFilter(BsonDocument filter, boolean ofResults) {
    /** Encodes the filter as BSON, because JSON could change the type of a bound. */
    String encode() {
      BsonCursor bytes =
          BsonCursor.of(
              CommandDocuments.raw(
                  CommandDocuments.of(ofResults ? "results" : "documents", filter)));
      return Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.data, bytes.documentLength()));
    }

    static ChunkFilter decode(String chunk) {
      if (chunk.equals(ChunkPlan.EVERYTHING)) {
        return new ChunkFilter(CommandDocuments.of(), false);
      }
      RawBsonDocument part = new RawBsonDocument(Base64.getDecoder().decode(chunk));
      return new ChunkFilter(part.getDocument(part.getFirstKey()), part.containsKey("results"));
    }
  }

  /** Selects a whole collection. */
  MongoQuery(MongoClientSession session, TableName table) {
    this(session, Selection.of(table));
  }

  MongoQuery(MongoClientSession session, Selection selection) {
    this.session = session;
    this.selection = selection;
    String name = selection.table().name();
    pipeline = selection.query() == null ? List.of() : UserJson.pipeline(selection.query());
    projection = UserJson.projection(selection.projection());
    filter =
        CommandDocuments.allOf(
            List.of(UserJson.filter(selection.filter()), since(selection.since())));
    collection =
        selection.query() == null
            ? CollectionInfo.require(session, name)
            : CollectionInfo.find(session, name)
                .orElseThrow(
                    () ->
                        StoreException.permanent(
                            "A pipeline reads the collection that --source-table names, and there is none called "
                                + name
                                + "."));
    statistics = collection.statistics(session);
  }

  CollectionInfo collection() {
    return collection;
  }

  CollectionInfo.Statistics statistics() {
    return statistics;
  }

  BsonDocument projection() {
    return projection;
  }

  /** Returns the filter on the pipeline's output, or on the collection if there is no pipeline. */
  BsonDocument filter() {
    return filter;
  }

  boolean hasPipeline() {
    return !pipeline.isEmpty();
  }

  /**
   * Whether every stage handles each document independently, so that the collection can be split
   * before the pipeline runs.
   */
  boolean isPerDocument() {
    return pipeline.stream()
        .allMatch(
            stage ->
                PER_DOCUMENT.contains(stage.getFirstKey()) && !stage.toJson().contains("$text"));
  }

  /** Whether each result keeps the {@code _id} of its source document. */
  boolean keepsIds() {
    BsonValue id = projection.get(CommandDocuments.ID);
    return collection.isKeyed()
        && !hasPipeline()
        && projection.keySet().stream().noneMatch(path -> path.startsWith("_id."))
        && (id == null || (isProjectionFlag(id) && isOn(id)));
  }

  static boolean isProjectionFlag(BsonValue projected) {
    return projected.isNumber() || projected.isBoolean();
  }

  static boolean isOn(BsonValue projected) {
    return projected.isBoolean()
        ? projected.asBoolean().getValue()
        : projected.asNumber().doubleValue() != 0;
  }

  /** Runs the query without its projection, followed by more stages. */
  MongoIterable<RawBsonDocument> withStages(List<BsonDocument> more) {
    return aggregate(new ChunkFilter(CommandDocuments.of(), false), more);
  }

  /** Returns the first results, or the last ones by {@code _id}. A limit of 0 means no limit. */
  MongoIterable<RawBsonDocument> take(int limit, boolean last) {
    return hasPipeline()
        ? withStages(limit == 0 ? List.of() : List.of(CommandDocuments.of("$limit", limit)))
        : find(CommandDocuments.of(), projection)
            .sort(last ? CommandDocuments.of(CommandDocuments.ID, -1) : null)
            .limit(limit);
  }

  Results read(String chunk) {
    ChunkFilter part = ChunkFilter.decode(chunk);
    if (hasPipeline()) {
      return all(session.open(aggregate(part, List.of())));
    }
    FindIterable<RawBsonDocument> find =
        find(part.filter(), projection.isEmpty() ? onlyColumns() : projection);
    boolean byOtherIndex = !filter.isEmpty() || (!part.filter().isEmpty() && part.ofResults());
    return byOtherIndex && keepsIds()
        ? distinct(
            session.open(find.sort(CommandDocuments.of(CommandDocuments.ID, 1)).allowDiskUse(true)))
        : all(session.open(find));
  }

  private static Results all(MongoClientSession.Cursor cursor) {
    return () -> {
      RawBsonDocument document = cursor.next();
      return document == null ? null : BsonCursor.of(document);
    };
  }

  /**
   * Removes duplicates from results that are sorted by {@code _id}. An index scan returns a
   * document twice if an update moves it ahead of the scan.
   */
  private static Results distinct(MongoClientSession.Cursor cursor) {
    return new Results() {
      private @Nullable BsonCursor last;

      @Override
      public @Nullable BsonCursor next() {
        for (RawBsonDocument document = cursor.next(); document != null; document = cursor.next()) {
          BsonCursor id = BsonCursor.of(document);
          BsonCursor before = last;
          last = id;
          if (!id.next()
              || !id.isId()
              || before == null
              || !Arrays.equals(id.data, id.start, id.end, before.data, before.start, before.end)) {
            return BsonCursor.of(document);
          }
        }
        return null;
      }
    };
  }

  private BsonDocument onlyColumns() {
    List<String> names = Column.names(selection.columns());
    return selection.seen().isEmpty()
            && !selection.columns().contains(Column.REST)
            && names.stream().allMatch(CommandDocuments::isPlain)
        ? CommandDocuments.ascending(names)
        : CommandDocuments.of();
  }

  private FindIterable<RawBsonDocument> find(BsonDocument part, BsonDocument fields) {
    return session
        .find(collection.name(), CommandDocuments.allOf(List.of(filter, part)))
        .projection(fields)
        .batchSize(batchSize());
  }

  private MongoIterable<RawBsonDocument> aggregate(ChunkFilter part, List<BsonDocument> more) {
    List<BsonDocument> stages = new ArrayList<>();
    match(stages, part.ofResults() ? CommandDocuments.of() : part.filter());
    stages.addAll(pipeline);
    match(
        stages, part.ofResults() ? CommandDocuments.allOf(List.of(filter, part.filter())) : filter);
    stages.addAll(more);
    return session.aggregate(collection.name(), stages).batchSize(batchSize());
  }

  private static void match(List<BsonDocument> stages, BsonDocument condition) {
    if (!condition.isEmpty()) {
      stages.add(CommandDocuments.of("$match", condition));
    }
  }

  /** Limits the batch size, because by default the server sends 16 MB at a time. */
  private int batchSize() {
    return statistics.bytes() == 0 || statistics.documents() == 0
        ? DEFAULT_BATCH_DOCUMENTS
        : (int)
            Math.min(
                MAX_BATCH_DOCUMENTS, 1 + BATCH_BYTES * statistics.documents() / statistics.bytes());
  }

  /**
   * Builds the watermark filter with {@code $not}, because a plain comparison skips all values of
   * other types.
   */
  private static BsonDocument since(Selection.@Nullable Since since) {
    if (since == null) {
      return CommandDocuments.of();
    }
    String name = CommandDocuments.plain(since.column().name(), "a watermark");
    BsonValue value = watermark(since.column(), since.value());
    return CommandDocuments.of(
        name,
        since.inclusive()
            ? CommandDocuments.of("$not", CommandDocuments.of("$lt", value))
            : CommandDocuments.of(
                "$not", CommandDocuments.of("$lte", value), "$ne", BsonNull.VALUE));
  }

  static BsonValue watermark(Column column, String value) {
    if (FieldType.of(column) == FieldType.DATE) {
      if (value.endsWith("infinity")) {
        throw StoreException.permanent("The watermark value must be a finite date.");
      }
      return new BsonDateTime(BsonDates.millis(value));
    }
    return new BsonDecimal128(JsonToBson.decimal(new BigDecimal(value)));
  }
}
