package io.rowferry.benchmark;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import io.rowferry.cli.copy.NumberFormats;
import io.rowferry.servers.Database;
import io.rowferry.servers.MongoServer;
import java.nio.file.Path;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** The orders as documents, from one standalone server to another. */
final class MongoScenario {
  private static final String ORDERS = "orders";
  private static final int AT_ONCE = 100_000;

  /** The fields of {@link OrdersDataset}, and a nested one: about 320 bytes a document. */
  private static final String FILL =
      """
      [{$documents: [{n: {$range: [%d, %d]}}]}, {$unwind: '$n'},
       {$set: {n: {$toLong: '$n'}, noise: {$mod: [{$multiply: ['$n', 2654435761]}, 2147483647]}}},
       {$project: {
         _id: '$n',
         customer_id: {$toInt: {$mod: ['$noise', 100000]}},
         status: {$arrayElemAt: [['open', 'paid', 'packed', 'delivered'], {$mod: ['$noise', 4]}]},
         amount: {$multiply: [{$mod: ['$noise', 9999991]}, NumberDecimal('0.01')]},
         weight: {$divide: [{$mod: ['$noise', 1009]}, 16]},
         paid: {$lt: [{$mod: ['$noise', 5]}, 2]},
         ordered_on: {$add: [ISODate('2021-01-01T00:00:00Z'), {$multiply: [{$mod: ['$noise', 1800]}, 86400000]}]},
         updated_at: {$add: [ISODate('2025-01-01T00:00:00Z'), {$multiply: ['$n', 750]}]},
         reference: {$concat: [{$toString: '$noise'}, '-', {$toString: {$multiply: ['$noise', '$noise']}}]},
         note: {$concat: ['Für Kunde ', {$toString: '$n'}, ': handle with care, handle with care']},
         lines: [{sku: {$mod: ['$noise', 5003]}, quantity: {$literal: 1}}]}},
       {$merge: {into: 'orders', whenMatched: 'fail'}}]""";

  private MongoScenario() {}

  static Scenario of(BenchmarkServers servers) {
    System.err.println("Generating " + NumberFormats.count(servers.rows(), "document") + "...");
    Collection source = onOwnServer(servers);
    Collection sink = onOwnServer(servers);
    source.fill(servers.rows());
    Path job = servers.ordersJob(source, sink);
    return new Scenario(
        "MongoDB to MongoDB: %s into a new collection, %d at once"
            .formatted(NumberFormats.count(servers.rows(), "document"), servers.jobs()),
        source,
        sink,
        List.of(
            dumpAndRestore(source.database(), sink.database(), servers.jobs()),
            servers.commandLine(job),
            servers.worker(job)));
  }

  private static Collection onOwnServer(BenchmarkServers servers) {
    MongoServer server = MongoServer.start();
    servers.closeLater(server::close);
    return new Collection(server.createDatabase());
  }

  /** By default, mongorestore would write a collection through only one connection. */
  private static Contender dumpAndRestore(Database source, Database sink, int writers) {
    List<ProcessBuilder> pipe =
        List.of(
            new ProcessBuilder(
                MongoServer.tool("mongodump").toString(),
                "--quiet",
                "--archive",
                "--uri=" + source.url(),
                "--collection=" + ORDERS),
            new ProcessBuilder(
                MongoServer.tool("mongorestore").toString(),
                "--quiet",
                "--archive",
                "--uri=" + sink.url().substring(0, sink.url().lastIndexOf('/')),
                "--nsFrom=" + source.name() + ".*",
                "--nsTo=" + sink.name() + ".*",
                "--numInsertionWorkersPerCollection=" + writers));
    return Contender.piped("mongodump | mongorestore", List.of(pipe));
  }

  private record Collection(Database database) implements ScenarioEndpoint {
    void fill(long documents) {
      try (MongoClient client = MongoClients.create(database.url())) {
        for (long first = 1; first <= documents; first += AT_ONCE) {
          BsonArray stages =
              BsonArray.parse(FILL.formatted(first, Math.min(first + AT_ONCE, documents + 1)));
          client
              .getDatabase(database.name())
              .aggregate(stages.stream().map(BsonValue::asDocument).toList())
              .toCollection();
        }
        checkpoint(client);
      }
    }

    /** The server's own digest of the documents' bytes, in the order of their {@code _id}. */
    @Override
    public String checksum() {
      try (MongoClient client = MongoClients.create(database.url())) {
        return client
            .getDatabase(database.name())
            .runCommand(
                BsonDocument.parse("{dbHash: 1, collections: ['orders']}"), BsonDocument.class)
            .getDocument("collections")
            .toJson();
      }
    }

    @Override
    public void reset() {
      try (MongoClient client = MongoClients.create(database.url())) {
        client.getDatabase(database.name()).drop();
        checkpoint(client);
      }
    }

    /** Flushes dirty pages, so that the next contender does not pay for them. */
    private static void checkpoint(MongoClient client) {
      client.getDatabase("admin").runCommand(BsonDocument.parse("{fsync: 1}"));
    }
  }
}
