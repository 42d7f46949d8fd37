package io.rowferry.cdc.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.activities.stream.ChangeJson;
import io.rowferry.activities.stream.StreamRecord;
import io.rowferry.cdc.debezium.EnvelopeBuilder;
import io.rowferry.cdc.kafka.KafkaCluster;
import io.rowferry.cdc.kafka.StoredState;
import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.connectors.change.PageWriter;
import io.rowferry.workflows.stream.KafkaSpec;
import java.util.Base64;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;

/** Sends records in one Kafka transaction after another. For one thread at a time. */
final class TransactionWriter {
  private final Producer<byte[], byte[]> producer;
  private final StreamTopics topics;
  private final int partitions;
  private final ConnectJson json;
  private final Set<String> created = new HashSet<>();
  private boolean open;

  TransactionWriter(Producer<byte[], byte[]> producer, StreamTopics topics, KafkaSpec settings) {
    this.producer = producer;
    this.topics = topics;
    this.partitions = settings.partitions();
    this.json = new ConnectJson(settings.schemas());
  }

  StreamTopics topics() {
    return topics;
  }

  /** Records without a key go to the first partition, so that they keep their order. */
  void envelope(String topic, SourceRecord record) {
    ensure(topic, topic.equals(topics.schemaChanges()) ? 1 : partitions);
    send(
        new ProducerRecord<>(
            topic,
            record.key() == null ? 0 : null,
            json.serialize(record.keySchema(), record.key()),
            json.serialize(record.valueSchema(), record.value()),
            json.headers(record)));
  }

  void deadLetter(EnvelopeBuilder.Inexact change) {
    ensure(topics.envelopeDeadLetters(), 1);
    Map<String, String> value =
        Map.of(
            "table",
            change.row().table().toString(),
            "cause",
            change.cause(),
            "change",
            Base64.getEncoder().encodeToString(PageWriter.of(change.row())));
    send(
        new ProducerRecord<>(
            topics.envelopeDeadLetters(), LedgerText.write(value).getBytes(UTF_8)));
  }

  Future<RecordMetadata> page(byte[] page) {
    return send(new ProducerRecord<>(topics.ordered(), 0, null, page));
  }

  void state(String key, StreamRecord value) {
    send(StoredState.record(topics, key, ChangeJson.write(value)));
  }

  void state(String key, String text) {
    send(StoredState.record(topics, key, ChangeJson.writeText(text)));
  }

  void state(String key, boolean flag) {
    send(StoredState.record(topics, key, Boolean.toString(flag)));
  }

  boolean isOpen() {
    return open;
  }

  /** Fails if any record did. */
  void commit() {
    open = false;
    KafkaCluster.run(producer::commitTransaction);
  }

  private void ensure(String topic, int count) {
    if (created.add(topic)) {
      topics.ensure(topic, count);
    }
  }

  @CanIgnoreReturnValue
  private Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record) {
    return KafkaCluster.call(
        () -> {
          if (!open) {
            producer.beginTransaction();
            open = true;
          }
          return producer.send(record);
        });
  }
}
