package io.rowferry.connectors.mongodb;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.jspecify.annotations.Nullable;

/**
 * Reads collections, views and pipelines. A cursor sees each document as it is when it gets there.
 */
final class MongoSource implements SourceSession, SourceSession.WireReader {
  private final MongoClientSession link;
  private final ClusterTimes clusterTimes;
  private final MongoSettings settings;

  /** The last one, since analysis asks for it twice. */
  private final Map<Selection, QuerySchema> sampled = new HashMap<>();

  MongoSource(MongoClientSession link, MongoSettings settings) {
    this.link = link;
    this.clusterTimes = new ClusterTimes(link);
    this.settings = settings;
  }

  @Override
  public Catalog catalog() {
    return new MongoCatalog(link, settings, false);
  }

  @Override
  public Table shape(Selection selection) {
    return sample(selection).table(List.of());
  }

  @Override
  public Optional<Table> shapeLike(Selection selection, Supplier<List<Column>> expected) {
    List<Column> hints = expected.get();
    if (hints.stream().anyMatch(column -> column.name().isEmpty())) {
      return Optional.empty();
    }
    return Optional.of(sample(selection).table(hints))
        .filter(table -> !table.equals(shape(selection)));
  }

  @Override
  public OpenTransactions openTransactions() {
    return new MongoTransactions(link);
  }

  @Override
  public Splitter splitter() {
    return new MongoSplitter(link);
  }

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    return new DocumentRows(new MongoQuery(link, selection).read(chunk), selection, batchRows);
  }

  @Override
  public Optional<String> highest(Selection selection, Column column, @Nullable String ceiling) {
    String field = CommandDocuments.plain(column.name(), "a watermark");
    BsonDocument below =
        ceiling == null
            ? CommandDocuments.of("$lt", new BsonDouble(Double.POSITIVE_INFINITY))
            : CommandDocuments.of("$lte", MongoQuery.watermark(column, ceiling));
    below.put("$not", CommandDocuments.of("$type", "array"));
    List<BsonDocument> stages =
        List.of(
            CommandDocuments.of("$match", CommandDocuments.of(field, below)),
            CommandDocuments.of("$sort", CommandDocuments.of(field, -1)),
            CommandDocuments.of("$limit", 1),
            CommandDocuments.of("$project", CommandDocuments.of(CommandDocuments.ID, "$" + field)));
    return link.first(new MongoQuery(link, selection).through(stages))
        .map(
            document -> {
              BsonCursor value = BsonCursor.of(document);
              value.next();
              RowBatch cell = new RowBatch(1, 1);
              new BsonFieldReader(ceiling == null ? FieldType.DECIMAL : FieldType.DATE)
                  .read(value, cell);
              return cell.text(0, 0);
            });
  }

  @Override
  public boolean mayRead(Selection selection, TableName table) {
    return mayRead(
        selection.table().name(),
        requireNonNullElse(selection.query(), ""),
        table.name(),
        new HashSet<>());
  }

  @Override
  public Optional<Snapshots> snapshots() {
    return link.hasClusterTimes() ? Optional.of(clusterTimes) : Optional.empty();
  }

  @Override
  public boolean readsAtOneInstant() {
    return false;
  }

  @Override
  public Optional<WireReader> wire() {
    return Optional.of(this);
  }

  @Override
  public WireStream read(Selection selection, String chunk) {
    return new WireDocuments(new MongoQuery(link, selection).read(chunk), selection);
  }

  @Override
  public void digest(Selection selection, String chunk, WireRows rows) {
    WireDocuments.forEach(
        read(selection, chunk),
        document -> rows.accept(document.data, document.origin, document.documentLength()));
  }

  @Override
  public void abort() {
    link.abort();
  }

  @Override
  public void close() {
    link.close();
  }

  private QuerySchema sample(Selection selection) {
    sampled.keySet().removeIf(other -> !other.equals(selection));
    return sampled.computeIfAbsent(
        selection, absent -> new QuerySchema(link, selection, settings.sample()));
  }

  /** A pipeline may read whatever it names, and a view whatever its own pipeline does. */
  private boolean mayRead(String collection, String pipeline, String wanted, Set<String> followed) {
    Predicate<String> named =
        name ->
            name.equals(collection)
                || pipeline.contains("\"" + name + "\"")
                || pipeline.contains("'" + name + "'");
    return named.test(wanted)
        || CollectionInfo.list(link, CommandDocuments.of("type", "view")).stream()
            .filter(view -> named.test(view.name()) && followed.add(view.name()))
            .anyMatch(
                view ->
                    mayRead(
                        view.options().getString("viewOn").getValue(),
                        view.options().toJson(),
                        wanted,
                        followed));
  }
}
