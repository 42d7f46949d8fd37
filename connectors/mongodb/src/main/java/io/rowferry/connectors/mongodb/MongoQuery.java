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

/** A selection in MongoDB's terms: a find, or the user's pipeline. */
final class MongoQuery {
  private static final int BATCH_BYTES = 512 * 1024;
  private static final int MOST_IN_BATCH = 10_000;
  private static final int IN_BATCH_OF_UNKNOWN_SIZE = 500;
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

  private final MongoClientSession link;
  private final Selection selection;
  private final CollectionInfo collection;
  private final CollectionInfo.Statistics statistics;
  private final BsonDocument filter;
  private final BsonDocument projection;
  private final List<BsonDocument> pipeline;

  /** Documents, each valid until the next. */
  interface Results {
    @Nullable BsonCursor next();
  }

  /**
   * One chunk's documents.
   *
   * @param ofResults whether the filter is on what the pipeline yields, not on what it reads
   */
  record Part(BsonDocument filter, boolean ofResults) {
    /** As BSON, since a bound's JSON could be read back as another type. */
    String encode() {
      BsonCursor bytes =
          BsonCursor.of(
              CommandDocuments.raw(
                  CommandDocuments.of(ofResults ? "results" : "documents", filter)));
      return Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.data, bytes.documentLength()));
    }

    static Part decode(String chunk) {
      if (chunk.equals(ChunkPlan.EVERYTHING)) {
        return new Part(CommandDocuments.of(), false);
      }
      RawBsonDocument part = new RawBsonDocument(Base64.getDecoder().decode(chunk));
      return new Part(part.getDocument(part.getFirstKey()), part.containsKey("results"));
    }
  }

  /** All of a collection. */
  MongoQuery(MongoClientSession link, TableName table) {
    this(link, whole(table));
  }

  MongoQuery(MongoClientSession link, Selection selection) {
    this.link = link;
    this.selection = selection;
    String name = selection.table().name();
    pipeline = selection.query() == null ? List.of() : UserJson.pipeline(selection.query());
    projection = UserJson.projection(selection.projection());
    filter =
        CommandDocuments.allOf(
            List.of(UserJson.filter(selection.filter()), since(selection.since())));
    collection =
        selection.query() == null
            ? CollectionInfo.require(link, name)
            : CollectionInfo.find(link, name)
                .orElseThrow(
                    () ->
                        StoreException.permanent(
                            "A pipeline reads the collection that --source-table names, and there is none called "
                                + name
                                + "."));
    statistics = collection.statistics(link);
  }

  static Selection whole(TableName table) {
    return new Selection(table, false, null, null, null, null, List.of());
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

  /** Holds for the results. Without a pipeline, those are the collection's documents. */
  BsonDocument filter() {
    return filter;
  }

  boolean hasPipeline() {
    return !pipeline.isEmpty();
  }

  /** Whether the results of any parts of the collection add up to those of the whole. */
  boolean goesByDocument() {
    return pipeline.stream()
        .allMatch(
            stage ->
                PER_DOCUMENT.contains(stage.getFirstKey()) && !stage.toJson().contains("$text"));
  }

  /** Whether each result has its document's own {@code _id}. */
  boolean keepsIds() {
    BsonValue id = projection.get(CommandDocuments.ID);
    return collection.isKeyed()
        && !hasPipeline()
        && projection.keySet().stream().noneMatch(path -> path.startsWith("_id."))
        && (id == null || (isSwitch(id) && isOn(id)));
  }

  static boolean isSwitch(BsonValue projected) {
    return projected.isNumber() || projected.isBoolean();
  }

  static boolean isOn(BsonValue projected) {
    return projected.isBoolean()
        ? projected.asBoolean().getValue()
        : projected.asNumber().doubleValue() != 0;
  }

  /** The results before their projection, through more stages. */
  MongoIterable<RawBsonDocument> through(List<BsonDocument> more) {
    return aggregate(new Part(CommandDocuments.of(), false), more);
  }

  /** The first results, or the last by {@code _id}. A limit of 0 is none. */
  MongoIterable<RawBsonDocument> some(int limit, boolean last) {
    return hasPipeline()
        ? through(limit == 0 ? List.of() : List.of(CommandDocuments.of("$limit", limit)))
        : find(CommandDocuments.of(), projection)
            .sort(last ? CommandDocuments.of(CommandDocuments.ID, -1) : null)
            .limit(limit);
  }

  Results read(String chunk) {
    Part part = Part.decode(chunk);
    if (hasPipeline()) {
      return all(link.open(aggregate(part, List.of())));
    }
    FindIterable<RawBsonDocument> find =
        find(part.filter(), projection.isEmpty() ? onlyColumns() : projection);
    boolean byOtherIndex = !filter.isEmpty() || (!part.filter().isEmpty() && part.ofResults());
    return byOtherIndex && keepsIds()
        ? distinct(
            link.open(find.sort(CommandDocuments.of(CommandDocuments.ID, 1)).allowDiskUse(true)))
        : all(link.open(find));
  }

  private static Results all(MongoClientSession.Cursor cursor) {
    return () -> {
      RawBsonDocument document = cursor.next();
      return document == null ? null : BsonCursor.of(document);
    };
  }

  /**
   * A scan of an index meets a document again that an update has moved ahead. Sorted, the two are
   * neighbours.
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
    return link.find(collection.name(), CommandDocuments.allOf(List.of(filter, part)))
        .projection(fields)
        .batchSize(batchSize());
  }

  private MongoIterable<RawBsonDocument> aggregate(Part part, List<BsonDocument> more) {
    List<BsonDocument> stages = new ArrayList<>();
    match(stages, part.ofResults() ? CommandDocuments.of() : part.filter());
    stages.addAll(pipeline);
    match(
        stages, part.ofResults() ? CommandDocuments.allOf(List.of(filter, part.filter())) : filter);
    stages.addAll(more);
    return link.aggregate(collection.name(), stages).batchSize(batchSize());
  }

  private static void match(List<BsonDocument> stages, BsonDocument condition) {
    if (!condition.isEmpty()) {
      stages.add(CommandDocuments.of("$match", condition));
    }
  }

  /** Left to itself, the server sends 16 MB at a time. */
  private int batchSize() {
    return statistics.bytes() == 0 || statistics.documents() == 0
        ? IN_BATCH_OF_UNKNOWN_SIZE
        : (int)
            Math.min(MOST_IN_BATCH, 1 + BATCH_BYTES * statistics.documents() / statistics.bytes());
  }

  /** By negation, since a comparison passes over every value of another type. */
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
