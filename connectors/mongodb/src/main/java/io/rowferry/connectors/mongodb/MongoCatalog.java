package io.rowferry.connectors.mongodb;

import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonString;

/** Lists and describes the collections of the URL's database. */
final class MongoCatalog implements Catalog {
  private static final int SINK_SAMPLE_SIZE = 200;

  private final MongoClientSession session;
  private final MongoSettings settings;
  private final int sampleSize;

  MongoCatalog(MongoClientSession session, MongoSettings settings, boolean ofSink) {
    this.session = session;
    this.settings = settings;
    this.sampleSize = ofSink ? SINK_SAMPLE_SIZE : settings.sample();
  }

  @Override
  public String identity() {
    BsonDocument hello = session.run(CommandDocuments.of("hello", 1));
    Object server;
    if (hello.containsKey("setName")) {
      server = List.of(hello.getString("setName"), hello.getArray("hosts"));
    } else if (hello.containsKey("msg")) {
      // The mongos routers of a cluster share no id, so use the UUID of one of its collections.
      server =
          CollectionInfo.list(session, CommandDocuments.of()).stream()
              .filter(
                  collection ->
                      collection.uuid() != null && !collection.name().startsWith("rowferry_"))
              .min(Comparator.comparing(CollectionInfo::name))
              .map(CollectionInfo::uuid);
    } else {
      server =
          hello
              .getDocument("topologyVersion", CommandDocuments.of())
              .get("processId", new BsonString(settings.url().getHosts().toString()));
    }
    return server + "/" + settings.database();
  }

  @Override
  public List<String> searchPath() {
    return List.of("");
  }

  @Override
  public boolean hasDottedNames() {
    return true;
  }

  @Override
  public List<Entry> entries() {
    return CollectionInfo.list(session, CommandDocuments.of()).stream()
        .filter(collection -> !collection.name().startsWith("system."))
        .sorted(Comparator.comparing(CollectionInfo::name))
        .map(
            collection ->
                new Entry(new TableName("", collection.name()), collection.isView(), null, false))
        .toList();
  }

  @Override
  public Table describe(TableName name) {
    Table sampled = new QuerySchema(session, Selection.of(name), sampleSize).table(List.of());
    List<Column> columns =
        Stream.concat(sampled.columns().stream(), Stream.of(Column.REST)).toList();
    return new Table(
        name,
        sampled.storage(),
        columns,
        sampled.primaryKey(),
        sampled.indexes(),
        List.of(),
        sampled.nativeParts());
  }

  @Override
  public Optional<Table> describeFor(TableName name, List<Column> wanted) {
    MongoQuery query = new MongoQuery(session, name);
    DocumentSample sample = DocumentSample.of(session, query, SINK_SAMPLE_SIZE);
    Set<String> names = Set.copyOf(Column.names(wanted));
    return Optional.of(
        new Table(
            name,
            query.collection().isView() ? Table.Storage.VIEW : Table.Storage.ORDINARY,
            new MongoDdlGenerator(settings).fields(wanted, sample::type),
            names.contains(CommandDocuments.ID) ? List.of(CommandDocuments.ID) : List.of(),
            MongoIndexes.describe(query.collection().indexes(session), names),
            List.of(),
            NativeParts.NONE));
  }
}
