package io.rowferry.connectors.mongodb;

import com.mongodb.client.MongoIterable;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bson.BSONException;
import org.bson.BsonDocument;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;

/**
 * Splits a collection into ranges of one field. A MongoDB range matches only values of the same
 * type as its bounds. Each type therefore gets its own ranges, and the first chunk takes all
 * documents that match none of them.
 */
final class MongoSplitter implements Splitter {
  private static final int COUNT_MILLIS = 3000;
  private static final int MIN_SAMPLES = 2000;
  private static final int SAMPLES_PER_CHUNK = 40;
  private static final int MAX_BOUND_BYTES = 1000;

  /**
   * If {@code $sample} is asked for a larger fraction than this, it scans and sorts the whole
   * collection.
   */
  private static final double MAX_SAMPLE_FRACTION = 0.045;

  private static final Set<BsonType> ORDERED =
      EnumSet.of(
          BsonType.STRING,
          BsonType.OBJECT_ID,
          BsonType.DATE_TIME,
          BsonType.BINARY,
          BsonType.TIMESTAMP,
          BsonType.DOCUMENT);

  private static final Pattern ONLY_IN_FIND = Pattern.compile("\"\\$(where|near|nearSphere)\":");

  private final MongoClientSession session;

  MongoSplitter(MongoClientSession session) {
    this.session = session;
  }

  @Override
  public Size estimate(Selection selection, Table base) {
    MongoQuery query = new MongoQuery(session, selection);
    long all = query.statistics().documents();
    long rows = all;
    if (!query.hasPipeline() && (!query.filter().isEmpty() || !query.collection().isKeyed())) {
      try {
        rows =
            session
                .run(
                    CommandDocuments.of(
                        "count",
                        query.collection().name(),
                        "query",
                        query.filter(),
                        "maxTimeMS",
                        COUNT_MILLIS))
                .getNumber("n")
                .longValue();
      } catch (StoreException e) {
        if (!MongoErrors.has(e, MongoErrors.TIME_LIMIT)) {
          throw e;
        }
      }
    }
    return new Size(rows, all == 0 ? 0 : query.statistics().bytes() / all * rows);
  }

  @Override
  public ChunkPlan split(Selection selection, Table base, Request request) {
    MongoQuery query = new MongoQuery(session, selection);
    Column chosen = request.column();
    String field =
        chosen == null
            ? CommandDocuments.ID
            : CommandDocuments.plain(chosen.name(), "the split column");
    if (chosen != null && request.secret().contains(field)) {
      throw StoreException.permanent(
          "The split column "
              + field
              + " is masked or dropped, but chunk bounds would store its values in the sink. Choose another split column.");
    }
    if (request.chunks() <= 1) {
      return ChunkPlan.whole("it is small");
    }
    if (request.secret().contains(field)) {
      return ChunkPlan.whole("_id is masked or dropped");
    }
    if (chosen == null && !(query.collection().isKeyed() && query.isPerDocument())) {
      return ChunkPlan.whole(
          "its results cannot be split by _id; set --source-split-column to split it");
    }
    if (ONLY_IN_FIND.matcher(query.filter().toJson()).find()) {
      return ChunkPlan.whole("its filter cannot be used in a pipeline, which sampling needs");
    }
    boolean ofResults =
        chosen != null && (query.hasPipeline() || !field.equals(CommandDocuments.ID));
    List<BsonValue> bounds = bounds(query, field, ofResults, request);
    if (bounds.isEmpty()) {
      return ChunkPlan.whole(field + " has no values to split at");
    }
    boolean mayBeArray = ofResults || !query.collection().isKeyed();
    return new ChunkPlan(
        ranges(field, bounds, mayBeArray).stream()
            .map(range -> new MongoQuery.ChunkFilter(range, ofResults).encode())
            .toList(),
        "ranges of " + field,
        false);
  }

  @Override
  public boolean recognises(
      List<String> chunks, Selection selection, Table base, Set<String> secret) {
    try {
      return chunks.stream()
          .allMatch(chunk -> isRange(MongoQuery.ChunkFilter.decode(chunk).filter(), secret));
    } catch (IllegalArgumentException | NoSuchElementException | BSONException damaged) {
      return false;
    }
  }

  private static boolean isRange(BsonDocument filter, Set<String> secret) {
    return filter.entrySet().stream()
        .allMatch(
            term ->
                Set.of("$and", "$or").contains(term.getKey())
                    ? term.getValue().asArray().stream()
                        .allMatch(part -> isRange(part.asDocument(), secret))
                    : CommandDocuments.isPlain(term.getKey())
                        && !secret.contains(term.getKey())
                        && isComparison(term.getValue().asDocument()));
  }

  private static boolean isComparison(BsonDocument operators) {
    return operators.entrySet().stream()
        .allMatch(
            operator ->
                operator.getKey().equals("$not")
                    ? isComparison(operator.getValue().asDocument())
                    : Set.of("$gte", "$lt", "$type").contains(operator.getKey()));
  }

  /**
   * Returns the chunk bounds. The server sorts them, so they follow the same collation as the range
   * queries.
   */
  private List<BsonValue> bounds(
      MongoQuery query, String field, boolean ofResults, Request request) {
    BsonDocument value =
        CommandDocuments.of("$project", CommandDocuments.of(CommandDocuments.ID, "$" + field));
    BsonDocument sort = CommandDocuments.of("$sort", CommandDocuments.of(CommandDocuments.ID, 1));
    List<BsonDocument> sorted =
        field.equals(CommandDocuments.ID)
            ? List.of(
                sort, CommandDocuments.of("$project", CommandDocuments.of(CommandDocuments.ID, 1)))
            : List.of(value, sort);
    if (ofResults) {
      sorted =
          Stream.concat(
                  Stream.of(
                      CommandDocuments.of(
                          "$match",
                          CommandDocuments.of(
                              field,
                              CommandDocuments.of("$not", CommandDocuments.of("$type", "array"))))),
                  sorted.stream())
              .toList();
    }
    long all = query.statistics().documents();
    double fraction =
        (double) Math.max(MIN_SAMPLES, SAMPLES_PER_CHUNK * request.chunks()) / request.rows();
    BsonDocument filter = query.hasPipeline() ? CommandDocuments.of() : query.filter();
    boolean splitsPipelineOutput = query.hasPipeline() && ofResults;
    if (fraction > MAX_SAMPLE_FRACTION
        || splitsPipelineOutput
        || !query.collection().isKeyed()
        || filter.toJson().contains("$text")) {
      return everyNth(
          query.hasPipeline() && !ofResults
              ? session.aggregate(query.collection().name(), sorted)
              : query.withStages(sorted),
          request.rowsEach());
    }
    List<BsonDocument> stages =
        new ArrayList<>(
            List.of(
                CommandDocuments.of(
                    "$sample", CommandDocuments.of("size", (int) (fraction * all) + 1)),
                CommandDocuments.of("$match", filter)));
    stages.addAll(sorted);
    List<BsonValue> bounds =
        everyNth(
            session.aggregate(query.collection().name(), stages),
            Math.max(1, Math.round(fraction * request.rowsEach())));
    // A few samples after the last full range would make an almost empty chunk.
    return bounds.subList(0, (int) Math.min(bounds.size(), request.chunks() - 1));
  }

  private List<BsonValue> everyNth(MongoIterable<RawBsonDocument> sorted, long step) {
    List<BsonValue> bounds = new ArrayList<>();
    try (MongoClientSession.Cursor cursor = session.open(sorted)) {
      long passed = 0;
      for (RawBsonDocument document = cursor.next(); document != null; document = cursor.next()) {
        if (passed++ >= step) {
          BsonCursor key = BsonCursor.of(document);
          if (key.next()
              && isBound(key)
              && (bounds.isEmpty() || !bounds.get(bounds.size() - 1).equals(key.decoded()))) {
            bounds.add(key.decoded());
            passed = 1;
          }
        }
      }
    }
    return bounds;
  }

  /**
   * Excludes NaN, which has no order, and values that decoding changes, which could end up out of
   * order.
   */
  private static boolean isBound(BsonCursor key) {
    if (key.end - key.value > MAX_BOUND_BYTES) {
      return false;
    }
    BsonValue value = key.decoded();
    BsonCursor again = BsonCursor.at(value);
    return (isNumber(value) ? !isNaN(value) : ORDERED.contains(key.type()))
        && Arrays.equals(key.data, key.value, key.end, again.data, again.value, again.end);
  }

  private static List<BsonDocument> ranges(
      String field, List<BsonValue> bounds, boolean mayBeArray) {
    List<BsonDocument> ranges = new ArrayList<>();
    List<BsonDocument> belowAll = new ArrayList<>();
    for (int i = 0; i < bounds.size(); i++) {
      BsonValue bound = bounds.get(i);
      if (i == 0 || !haveComparableTypes(bounds.get(i - 1), bound)) {
        belowAll.add(
            CommandDocuments.of(
                field, CommandDocuments.of("$not", CommandDocuments.of("$gte", bound))));
      }
      BsonDocument range = CommandDocuments.of("$gte", bound);
      if (i + 1 < bounds.size() && haveComparableTypes(bound, bounds.get(i + 1))) {
        range.put("$lt", bounds.get(i + 1));
      }
      if (mayBeArray) {
        // Exclude arrays. An array matches if any element does, so it could match several ranges.
        range.put("$not", CommandDocuments.of("$type", "array"));
      }
      ranges.add(CommandDocuments.of(field, range));
    }
    BsonDocument remainder = CommandDocuments.allOf(belowAll);
    ranges.add(
        0,
        mayBeArray
            ? CommandDocuments.of(
                "$or",
                List.of(
                    remainder, CommandDocuments.of(field, CommandDocuments.of("$type", "array"))))
            : remainder);
    return ranges;
  }

  private static boolean haveComparableTypes(BsonValue first, BsonValue second) {
    return first.getBsonType() == second.getBsonType() || (isNumber(first) && isNumber(second));
  }

  private static boolean isNumber(BsonValue value) {
    return value.isNumber() || value.isDecimal128();
  }

  private static boolean isNaN(BsonValue number) {
    return number.isDecimal128()
        ? number.asDecimal128().getValue().isNaN()
        : Double.isNaN(number.asNumber().doubleValue());
  }
}
