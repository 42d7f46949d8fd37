package io.rowferry.connectors.mongodb;

import com.mongodb.ReadConcern;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import com.mongodb.client.model.Filters;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.Journal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.bson.BsonBinary;
import org.bson.BsonDocument;
import org.bson.BsonInt64;

/** Stores the ledger's journal in a collection, with each entry's number as its {@code _id}. */
final class CollectionJournal implements Journal {
  private static final String NAME = "rowferry_ledger";
  private static final String ENTRY = "entry";

  private final MongoCollection<BsonDocument> entries;

  CollectionJournal(MongoDatabase database) {
    // An entry that only the primary has can be rolled back, and its number reused.
    boolean majority = "majority".equals(database.getWriteConcern().getWObject());
    entries =
        database
            .getCollection(NAME, BsonDocument.class)
            .withReadConcern(majority ? ReadConcern.MAJORITY : ReadConcern.LOCAL);
  }

  @Override
  public List<Long> numbersFrom(long number) {
    BsonDocument byNumber = CommandDocuments.of(CommandDocuments.ID, 1);
    return call(
        () ->
            entries
                .find(Filters.gte(CommandDocuments.ID, number))
                .projection(byNumber)
                .sort(byNumber)
                .map(entry -> entry.getNumber(CommandDocuments.ID).longValue())
                .into(new ArrayList<>()));
  }

  @Override
  public Optional<byte[]> read(long number) {
    return call(() -> Optional.ofNullable(entries.find(Filters.eq(number)).first()))
        .map(entry -> entry.getBinary(ENTRY).getData());
  }

  @Override
  public boolean add(long number, byte[] entry) {
    try {
      call(
          () ->
              entries.insertOne(
                  CommandDocuments.of(
                      CommandDocuments.ID, new BsonInt64(number), ENTRY, new BsonBinary(entry))));
      return true;
    } catch (StoreException e) {
      if (!MongoErrors.has(e, MongoErrors.DUPLICATE_KEY)) {
        throw e;
      }
      return false;
    }
  }

  @Override
  public void trim(long number) {
    call(() -> entries.deleteMany(Filters.lt(CommandDocuments.ID, number)));
  }

  /**
   * Turns DENIED into a permanent error. DENIED would move the ledger elsewhere, where it could not
   * stop a stale attempt from writing.
   */
  private static <T> T call(Supplier<T> work) {
    try {
      return MongoErrors.call(work);
    } catch (StoreException e) {
      throw e.kind() == StoreException.Kind.DENIED
          ? StoreException.permanent(
              "The account needs the role readWrite on the sink's database: " + e.reason())
          : e;
    }
  }
}
