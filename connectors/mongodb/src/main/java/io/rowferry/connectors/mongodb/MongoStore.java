package io.rowferry.connectors.mongodb;

import com.mongodb.MongoClientSettings;
import com.mongodb.ReadPreference;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import io.rowferry.connectors.Session;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.bson.BsonDocument;

/** The connection to a MongoDB deployment. All sessions share one client and its pool. */
final class MongoStore<S extends Session> implements Store<S> {
  private static final int SERVER_WAIT_SECONDS = 3;

  private final MongoClient client;
  private final MongoSettings settings;
  private final BsonDocument hello;
  private final Function<MongoClientSession, S> sessions;
  private final ExecutorService background =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "rowferry-mongo");
            thread.setDaemon(true);
            return thread;
          });

  private MongoStore(
      MongoClient client, MongoSettings settings, Function<MongoClientSession, S> sessions) {
    this.client = client;
    this.settings = settings;
    this.sessions = sessions;
    this.hello = sendHello(client);
  }

  static Store<SourceSession> source(MongoSettings settings) {
    return new MongoStore<>(
        MongoClients.create(builder(settings).build()),
        settings,
        session -> new MongoSource(session, settings));
  }

  static Store<SinkSession> sink(MongoSettings settings) {
    MongoClient client =
        MongoClients.create(
            builder(settings)
                .readPreference(ReadPreference.primary())
                .writeConcern(settings.writeConcern())
                .build());
    JournalState ledger =
        new JournalState(new CollectionJournal(client.getDatabase(settings.database())));
    return new MongoStore<>(client, settings, session -> new MongoSink(session, settings, ledger));
  }

  @Override
  public String engine() {
    return "mongodb";
  }

  @Override
  public boolean onOneHost() {
    return false;
  }

  @Override
  public S session() {
    return sessions.apply(new MongoClientSession(client, settings.database(), hello, background));
  }

  @Override
  public void close() {
    background.shutdown();
    client.close();
  }

  private static MongoClientSettings.Builder builder(MongoSettings settings) {
    return MongoClientSettings.builder()
        .applicationName("rowferry")
        .applyToClusterSettings(
            cluster -> cluster.serverSelectionTimeout(SERVER_WAIT_SECONDS, TimeUnit.SECONDS))
        .applyConnectionString(settings.url());
  }

  private static BsonDocument sendHello(MongoClient client) {
    try {
      return MongoErrors.call(
          () ->
              client
                  .getDatabase("admin")
                  .runCommand(
                      CommandDocuments.of("hello", 1),
                      client.getReadPreference(),
                      BsonDocument.class));
    } catch (StoreException e) {
      client.close();
      throw e;
    }
  }
}
