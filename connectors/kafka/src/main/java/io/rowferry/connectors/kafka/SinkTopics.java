package io.rowferry.connectors.kafka;

import io.rowferry.connectors.StoreException;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Looks up the topics that rows are sent to. */
record SinkTopics(KafkaSettings settings, Admin admin) {
  /** The name and Kafka's id, which is new each time that the topic is created. */
  Optional<String> id(String topic) {
    try {
      return Optional.of(
          topic
              + " "
              + KafkaErrors.call(
                      () ->
                          admin
                              .describeTopics(List.of(topic))
                              .allTopicNames()
                              .get()
                              .values()
                              .iterator()
                              .next())
                  .topicId());
    } catch (StoreException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Asks for the topic as a first message would, so the brokers decide whether it is created. */
  void createIfMissing(String topic) {
    if (id(topic).isPresent()) {
      return;
    }
    // The shared producer may remember a topic that has been deleted, and would not ask.
    try (Producer<byte[], byte[]> producer =
        new KafkaProducer<>(
            settings.client(), new ByteArraySerializer(), new ByteArraySerializer())) {
      KafkaErrors.call(() -> producer.partitionsFor(topic));
    }
    if (id(topic).isEmpty()) {
      throw StoreException.retryable("Not every broker knows the new topic " + topic + " yet.");
    }
  }
}
