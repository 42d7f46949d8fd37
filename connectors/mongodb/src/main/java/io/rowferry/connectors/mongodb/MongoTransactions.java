package io.rowferry.connectors.mongodb;

import com.mongodb.ReadPreference;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bson.BsonDocument;

/** Lists open transactions and running writes, using {@code $currentOp}. */
final class MongoTransactions implements OpenTransactions {
  private static final List<BsonDocument> OPEN =
      List.of(
          BsonDocument.parse("{$currentOp: {allUsers: true, idleSessions: true}}"),
          BsonDocument.parse(
              """
              {$match: {$or: [{'transaction.parameters.autocommit': false}, {op: {$in: ['insert', 'update', 'remove', 'bulkWrite']}},
                              {'command.findAndModify': {$exists: true}}]}}"""),
          BsonDocument.parse(
              "{$project: {opid: 1, session: '$lsid.id', number: '$transaction.parameters.txnNumber'}}"));

  private final MongoClientSession session;

  MongoTransactions(MongoClientSession session) {
    this.session = session;
  }

  @Override
  public Optional<String> hiddenWriters(Selection selection, Column column) {
    BsonDocument hello = session.run(CommandDocuments.of("hello", 1));
    if (hello.containsKey("msg")) {
      return Optional.of("Rowferry cannot see the open transactions of a sharded cluster");
    }
    if (hello.containsKey("setName")
        && !(session.database().getReadPreference().equals(ReadPreference.primary())
            && hello.getBoolean("isWritablePrimary").getValue())) {
      return Optional.of("a secondary does not show its primary's open transactions");
    }
    return list().isPresent()
        ? Optional.empty()
        : Optional.of(
            "the account lacks the privilege inprog, of the role clusterMonitor, which shows the open transactions");
  }

  @Override
  public Optional<List<Transaction>> list() {
    try {
      return Optional.of(
          session.call(
              () ->
                  session
                      .admin()
                      .aggregate(OPEN, BsonDocument.class)
                      .map(MongoTransactions::transaction)
                      .into(new ArrayList<>())));
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private static Transaction transaction(BsonDocument operation) {
    if (!operation.containsKey("number")) {
      String id = "operation " + operation.getNumber("opid").longValue();
      return new Transaction(id, false, id);
    }
    String session = "session " + operation.getBinary("session").asUuid();
    return new Transaction(
        session + " " + operation.getNumber("number").longValue(), false, session);
  }
}
