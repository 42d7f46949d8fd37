package io.rowferry.connectors.kafka;

import io.rowferry.connectors.StoreException;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Finds and creates the topics that rows are sent to. */
record SinkTopics(KafkaSettings settings, Admin admin) {
  /**
   * Returns the topic's name and Kafka's id for it. The id changes when the topic is created again.
   */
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

  /**
   * Requests the topic as a producer would, so the brokers' settings decide whether it is created.
   */
  void createIfMissing(String topic) {
    if (id(topic).isPresent()) {
      return;
    }
    // Use a new producer. The shared one may have cached a deleted topic, and would not request it.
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
