package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.contract.ReleasedLedgerContract;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The recordings for MongoDB have one command on each line. */
class ReleasedMongoLedgerTest extends ReleasedLedgerContract<MongoDb> {
  ReleasedMongoLedgerTest() {
    super("mongodb");
  }

  @Override
  protected String address() {
    return TestServers.mongo().address();
  }

  @Override
  protected MongoDb restore(String name, String recording, UnaryOperator<String> readdress)
      throws IOException {
    MongoDb database =
        new MongoDb(
            TestServers.mongo(), new Database(name, "mongodb://" + address() + "/" + name, "", ""));
    database.run("{dropDatabase: 1}");
    for (String line : stored(recording + ".jsonl").lines().toList()) {
      BsonDocument command = BsonDocument.parse(line);
      if (new BsonString("rowferry_ledger").equals(command.get("insert"))) {
        for (BsonValue document : command.getArray("documents")) {
          byte[] entry = document.asDocument().getBinary("entry").getData();
          document.asDocument().put("entry", new BsonBinary(rewrite(entry, readdress)));
        }
      }
      database.client().getDatabase(name).runCommand(command);
    }
    return database;
  }

  private static byte[] rewrite(byte[] entry, UnaryOperator<String> change) throws IOException {
    ByteArrayOutputStream changed = new ByteArrayOutputStream();
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(entry));
        OutputStream out = new GZIPOutputStream(changed)) {
      out.write(change.apply(new String(in.readAllBytes(), ISO_8859_1)).getBytes(ISO_8859_1));
    }
    return changed.toByteArray();
  }

  @Override
  protected List<String> rows(MongoDb place, String table) {
    return place.all(table);
  }

  @Override
  protected List<String> tables(MongoDb place) {
    return place.collections();
  }

  @Override
  protected List<String> indexes(MongoDb place, String table) {
    return place.indexes(table).stream().map(index -> index.getString("name").getValue()).toList();
  }
}
