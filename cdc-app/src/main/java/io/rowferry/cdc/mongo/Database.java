package io.rowferry.cdc.mongo;

import static java.util.Objects.requireNonNull;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoDatabase;
import io.rowferry.cdc.log.Site;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.mongo.ChangedDocuments;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.bson.BsonDocument;
import org.bson.BsonInt32;

/** The source's database, for the few questions that its connector has no word for. */
final class Database implements AutoCloseable {
  private final MongoClient client;
  private final MongoDatabase database;

  Database(Site site) {
    ConnectionString url = ChangedDocuments.url(site.sourceAddress());
    client =
        MongoClients.create(
            MongoClientSettings.builder()
                .applyToClusterSettings(
                    cluster -> cluster.serverSelectionTimeout(3, TimeUnit.SECONDS))
                .applyConnectionString(url)
                .build());
    database = client.getDatabase(requireNonNull(url.getDatabase()));
  }

  String name() {
    return database.getName();
  }

  BsonDocument run(String command) {
    return ChangedDocuments.call(
        () -> database.runCommand(new BsonDocument(command, new BsonInt32(1)), BsonDocument.class));
  }

  boolean mayWatch() {
    try {
      return ChangedDocuments.call(
          () -> {
            database.watch().cursor().close();
            return true;
          });
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.DENIED) {
        throw e;
      }
      return false;
    }
  }

  /** By name. A collection that is dropped and made again has another. */
  Map<String, String> identities() {
    Map<String, String> identities = new HashMap<>();
    for (BsonDocument listed :
        ChangedDocuments.call(
            () ->
                database.listCollections(BsonDocument.class).into(new ArrayList<BsonDocument>()))) {
      BsonDocument info = listed.getDocument("info");
      identities.put(
          listed.getString("name").getValue(),
          info.containsKey("uuid") ? info.getBinary("uuid").asUuid().toString() : "");
    }
    return identities;
  }

  @Override
  public void close() {
    client.close();
  }
}
