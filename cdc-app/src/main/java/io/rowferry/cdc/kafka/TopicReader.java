package io.rowferry.cdc.kafka;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads a topic of one partition. */
public final class TopicReader implements AutoCloseable {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(15);

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final TopicPartition partition;

  TopicReader(KafkaConsumer<byte[], byte[]> consumer, String topic) {
    this.consumer = consumer;
    this.partition = new TopicPartition(topic, 0);
    consumer.assign(List.of(partition));
  }

  public long first() {
    return KafkaCluster.call(
        () -> requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition)));
  }

  /** The offset after the last committed record. */
  public long end() {
    return KafkaCluster.call(
        () -> requireNonNull(consumer.endOffsets(List.of(partition)).get(partition)));
  }

  public void seek(long offset) {
    consumer.seek(partition, offset);
  }

  public List<ConsumerRecord<byte[], byte[]>> poll(Duration timeout) {
    return KafkaCluster.call(() -> consumer.poll(timeout).records(partition));
  }

  /** Reads the records from offset {@code from} up to, but not including, {@code end}. */
  public void read(long from, long end, Consumer<ConsumerRecord<byte[], byte[]>> records) {
    seek(from);
    long lastProgress = System.nanoTime();
    for (long at = from; at < end; ) {
      poll(Duration.ofMillis(20)).stream().filter(record -> record.offset() < end).forEach(records);
      long now = KafkaCluster.call(() -> consumer.position(partition));
      lastProgress = now > at ? System.nanoTime() : lastProgress;
      at = now;
      if (System.nanoTime() - lastProgress > READ_TIMEOUT.toNanos()) {
        throw StoreException.retryable("Kafka does not answer.");
      }
    }
  }

  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    consumer.close(CloseOptions.timeout(Duration.ZERO));
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
