package io.rowferry.cdc.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.activities.stream.ChangeJson;
import io.rowferry.activities.stream.apply.ChangeFeed;
import io.rowferry.activities.stream.apply.DeadLetterMessage;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.PageReader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Reads the ordered topic for one apply worker. Each Kafka record is a page. An entry's number is
 * its record's offset followed by its index in the page.
 */
public final class KafkaFeed implements ChangeFeed {
  /** No page has a million entries. */
  private static final int INDEX_BITS = 20;

  private final StreamTopics topics;
  private final TopicReader reader;
  private final long from;
  private final Deque<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();
  private @Nullable TopicReader deadLetters;
  private long current;
  private int entriesLeft;

  KafkaFeed(StreamTopics topics, long from) {
    this.topics = topics;
    this.from = from;
    reader = topics.cluster().reader(topics.ordered());
    reader.seek(offset(from));
  }

  /** The number of the first entry of the page at this offset. */
  public static long firstEntry(long offset) {
    return offset << INDEX_BITS;
  }

  static long offset(long entry) {
    return entry >> INDEX_BITS;
  }

  @Override
  public List<LogEntry> poll(boolean canCommit) {
    if (fetched.isEmpty()) {
      fetched.addAll(reader.poll(Duration.ofMillis(canCommit ? 2 : 500)));
    }
    ConsumerRecord<byte[], byte[]> record = fetched.poll();
    if (record == null) {
      return List.of();
    }
    List<LogEntry> page = PageReader.read(record.value());
    current = firstEntry(record.offset());
    entriesLeft = page.size();
    return page;
  }

  @Override
  public boolean isApplied(LogEntry entry) {
    return current < from;
  }

  @Override
  public void advance(LogEntry entry) {
    current = --entriesLeft == 0 ? firstEntry(offset(current) + 1) : current + 1;
  }

  @Override
  public long next() {
    return Math.max(from, current);
  }

  /** A crash between this and the replica's commit can put a dead letter in the topic twice. */
  @Override
  public List<Long> storeDeadLetters(List<DeadLetterMessage> messages) {
    Producer<byte[], byte[]> producer = topics.cluster().producer(null);
    try {
      List<Future<RecordMetadata>> sent =
          messages.stream()
              .map(
                  message ->
                      new ProducerRecord<>(
                          topics.deadLetters(),
                          0,
                          message.table().getBytes(UTF_8),
                          ChangeJson.write(message).getBytes(UTF_8)))
              .map(record -> KafkaCluster.call(() -> producer.send(record)))
              .toList();
      return sent.stream().map(result -> KafkaCluster.call(result::get).offset()).toList();
    } finally {
      producer.close(Duration.ZERO);
    }
  }

  @Override
  public DeadLetterMessage readDeadLetter(long offset) {
    if (deadLetters == null) {
      deadLetters = topics.cluster().reader(topics.deadLetters());
    }
    List<String> found = new ArrayList<>();
    deadLetters.read(offset, offset + 1, record -> found.add(new String(record.value(), UTF_8)));
    if (found.isEmpty()) {
      throw LogPosition.lost("a dead letter is gone from " + topics.deadLetters());
    }
    return ChangeJson.read(found.get(0), DeadLetterMessage.class);
  }

  @Override
  public void close() {
    reader.close();
    if (deadLetters != null) {
      deadLetters.close();
    }
  }
}
