package io.rowferry.cdc.replica;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import io.rowferry.cdc.change.ChangeJson;
import io.rowferry.cdc.kafka.KafkaCluster;
import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.cdc.kafka.TopicReader;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.PageReader;
import io.rowferry.connectors.change.PageWriter;
import io.rowferry.connectors.table.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * One lane's dead letters. A letter is a change that its row still waits for, so a newer change of
 * the row takes it over, and a replay can never undo one.
 */
final class DeadLetterQueue implements AutoCloseable {
  private static final int MOST = 10_000;

  private final StreamTopics topics;
  private final ReplicaLedger ledger;
  private final Map<TableName, ListMultimap<String, Waiting>> tables = new HashMap<>();
  private @Nullable TopicReader reader;

  /**
   * What the topic of dead letters has.
   *
   * @param values for people to read
   * @param change the same in full, as a page in Base64
   */
  record Message(
      String table,
      String operation,
      String row,
      String cause,
      Map<String, @Nullable String> values,
      String change) {}

  /** Either stored, or still to be sent with the transaction in which it was refused. */
  record Waiting(ReplicaLedger.Letter letter, @Nullable Message unsent) {}

  DeadLetterQueue(StreamTopics topics, ReplicaLedger ledger, Set<TableName> own) {
    this.topics = topics;
    this.ledger = ledger;
    ledger.letters().stream()
        .filter(letter -> own.contains(letter.table()))
        .forEach(letter -> of(letter.table()).put(letter.key(), new Waiting(letter, null)));
  }

  long count() {
    return tables.values().stream().mapToLong(ListMultimap::size).sum();
  }

  boolean hasAny(TableName table) {
    return !tables.isEmpty() && !of(table).isEmpty();
  }

  List<Waiting> all(TableName table) {
    return List.copyOf(of(table).values());
  }

  Optional<Waiting> find(TableName table, RowKey key) {
    return hasAny(table) ? of(table).get(key.digest()).stream().findFirst() : Optional.empty();
  }

  LogEntry.Row changeOf(Waiting waiting) {
    Message message =
        waiting.unsent() == null ? fetch(waiting.letter().offset()) : waiting.unsent();
    return (LogEntry.Row) PageReader.read(Base64.getDecoder().decode(message.change())).get(0);
  }

  void add(TableWriter writer, LogEntry.Row row, String cause) {
    if (count() >= MOST) {
      throw StoreException.permanent(
          "The replica has refused "
              + MOST
              + " changes, the last of "
              + row.table()
              + ": "
              + cause
              + ". Mend that, and start the stream again; then replay its dead letters.");
    }
    String identity = writer.identify(row);
    Message message =
        new Message(
            row.table().toString(),
            row.after() == null ? "delete" : Pending.isPatch(row) ? "update" : "write",
            identity,
            cause,
            writer.show(row),
            Base64.getEncoder().encodeToString(PageWriter.of(row)));
    String key = writer.keyOf(row.latest()).digest();
    of(row.table())
        .put(
            key,
            new Waiting(new ReplicaLedger.Letter(-1, row.table(), key, identity, cause), message));
  }

  void remove(Waiting waiting) {
    of(waiting.letter().table()).remove(waiting.letter().key(), waiting);
    if (waiting.unsent() == null) {
      ledger.remove(waiting.letter());
    }
  }

  void refusedAgain(Waiting waiting, String cause) {
    ReplicaLedger.Letter old = waiting.letter();
    remove(waiting);
    store(new ReplicaLedger.Letter(old.offset(), old.table(), old.key(), old.row(), cause));
  }

  void clear(TableName table) {
    all(table).forEach(this::remove);
  }

  /**
   * Comes before the replica's commit, so a crash between the two can put a letter in the topic
   * twice.
   */
  void send() {
    List<Waiting> unsent =
        tables.values().stream()
            .flatMap(letters -> letters.values().stream())
            .filter(waiting -> waiting.unsent() != null)
            .toList();
    if (unsent.isEmpty()) {
      return;
    }
    Producer<byte[], byte[]> producer = topics.cluster().producer(null);
    try {
      List<Future<RecordMetadata>> sent =
          unsent.stream()
              .map(
                  waiting ->
                      KafkaCluster.call(
                          () ->
                              producer.send(
                                  new ProducerRecord<>(
                                      topics.deadLetters(),
                                      0,
                                      waiting.letter().table().toString().getBytes(UTF_8),
                                      ChangeJson.write(requireNonNull(waiting.unsent()))
                                          .getBytes(UTF_8)))))
              .toList();
      for (int i = 0; i < unsent.size(); i++) {
        ReplicaLedger.Letter letter = unsent.get(i).letter();
        remove(unsent.get(i));
        store(
            new ReplicaLedger.Letter(
                KafkaCluster.call(sent.get(i)::get).offset(),
                letter.table(),
                letter.key(),
                letter.row(),
                letter.cause()));
      }
    } finally {
      producer.close(Duration.ZERO);
    }
  }

  private void store(ReplicaLedger.Letter letter) {
    ledger.put(letter);
    of(letter.table()).put(letter.key(), new Waiting(letter, null));
  }

  private Message fetch(long offset) {
    if (reader == null) {
      reader = topics.cluster().reader(topics.deadLetters());
    }
    List<Message> found = new ArrayList<>();
    reader.read(
        offset,
        offset + 1,
        record -> found.add(ChangeJson.read(new String(record.value(), UTF_8), Message.class)));
    return found.stream()
        .findFirst()
        .orElseThrow(() -> LogPosition.lost("a dead letter is gone from " + topics.deadLetters()));
  }

  private ListMultimap<String, Waiting> of(TableName table) {
    return tables.computeIfAbsent(table, absent -> LinkedListMultimap.create());
  }

  @Override
  public void close() {
    if (reader != null) {
      reader.close();
    }
  }
}
