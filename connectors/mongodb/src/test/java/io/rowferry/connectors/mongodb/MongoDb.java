package io.rowferry.connectors.mongodb;

import com.mongodb.client.FindIterable;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import io.rowferry.servers.Database;
import io.rowferry.servers.MongoServer;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.TestStore;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.bson.BsonDocument;
import org.bson.RawBsonDocument;
import org.bson.json.JsonMode;
import org.bson.json.JsonWriterSettings;

/**
 * An empty MongoDB database, read through the plain driver so that the product never checks itself.
 */
public record MongoDb(MongoServer server, Database database) implements TestStore {
  private static final Map<MongoServer, MongoClient> CLIENTS = new ConcurrentHashMap<>();
  private static final JsonWriterSettings SHELL =
      JsonWriterSettings.builder().outputMode(JsonMode.SHELL).build();

  public static MongoDb create() {
    return on(TestServers.mongo());
  }

  public static MongoDb on(MongoServer server) {
    return new MongoDb(server, server.createDatabase());
  }

  @Override
  public Map<String, Object> endpoint() {
    return Map.of("connect", database.url());
  }

  public MongoClient client() {
    return CLIENTS.computeIfAbsent(server, absent -> MongoClients.create(database.url()));
  }

  /** Runs a command, written in JSON. */
  public MongoDb run(String command) {
    client().getDatabase(database.name()).runCommand(BsonDocument.parse(command));
    return this;
  }

  public MongoCollection<RawBsonDocument> collection(String name) {
    return client().getDatabase(database.name()).getCollection(name, RawBsonDocument.class);
  }

  public MongoDb insert(String collection, String... documents) {
    collection(collection).insertMany(Stream.of(documents).map(RawBsonDocument::parse).toList());
    return this;
  }

  /**
   * Inserts {@code count} documents. Each {@code #} in the JSON is replaced by the document's
   * number, starting at 1.
   */
  public MongoDb fill(String collection, int count, String document) {
    return insert(
        collection,
        IntStream.rangeClosed(1, count)
            .mapToObj(n -> document.replace("#", "" + n))
            .toArray(String[]::new));
  }

  /**
   * Returns the documents in the order of {@code _id}. They are in the shell's notation, which
   * shows every type.
   */
  public List<String> all(String collection) {
    return sorted(collection)
        .map(document -> document.toJson(SHELL).replace("\"", ""))
        .into(new ArrayList<>());
  }

  /** Like {@link #all}, but without generated {@code _id} fields. */
  public List<String> fields(String collection) {
    return all(collection).stream()
        .map(document -> document.replaceFirst("_id: ObjectId\\(\\w+\\), ", ""))
        .toList();
  }

  public List<String> bytes(String collection) {
    return sorted(collection)
        .map(
            document -> {
              byte[] bytes = new byte[document.getByteBuffer().remaining()];
              document.getByteBuffer().get(bytes);
              return HexFormat.of().formatHex(bytes);
            })
        .into(new ArrayList<>());
  }

  public Set<BsonDocument> indexes(String collection) {
    return collection(collection).listIndexes(BsonDocument.class).into(new HashSet<>());
  }

  public BsonDocument options(String collection) {
    return client()
        .getDatabase(database.name())
        .listCollections(BsonDocument.class)
        .filter(Filters.eq("name", collection))
        .first()
        .getDocument("options");
  }

  public List<String> collections() {
    return client().getDatabase(database.name()).listCollectionNames().into(new ArrayList<>());
  }

  /** Staging collections, and the ledger's records other than watermarks. */
  @Override
  public List<String> leftovers() {
    Set<String> records = new TreeSet<>();
    sorted("rowferry_ledger").forEach(entry -> replay(entry.getBinary("entry").getData(), records));
    return Stream.concat(
            collections().stream()
                .filter(name -> name.startsWith("rowferry_stage") || name.startsWith("tmp.")),
            records.stream().filter(key -> !key.startsWith("watermarks")))
        .toList();
  }

  private static void replay(byte[] entry, Set<String> records) {
    try (DataInputStream in =
        new DataInputStream(new GZIPInputStream(new ByteArrayInputStream(entry)))) {
      in.readByte();
      if (in.readBoolean()) {
        records.clear();
      }
      for (int left = in.readInt(); left > 0; left--) {
        String key = in.readUTF();
        int length = in.readInt();
        records.remove(key);
        if (length >= 0) {
          in.skipNBytes(length);
          records.add(key);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private FindIterable<RawBsonDocument> sorted(String collection) {
    return collection(collection).find().sort(BsonDocument.parse("{_id: 1}"));
  }
}
