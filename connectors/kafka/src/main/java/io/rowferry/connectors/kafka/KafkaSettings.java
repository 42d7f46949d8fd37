package io.rowferry.connectors.kafka;

import io.rowferry.connectors.ParameterNames;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a Kafka sink.
 *
 * @param topic the topic for all tables, or null to use each table's name
 * @param key the key for all messages, or null to use each row's primary key
 * @param client the properties that are passed on to Kafka's clients
 */
public record KafkaSettings(
    @Nullable String topic,
    @Nullable Integer partition,
    @Nullable String key,
    Map<String, Object> client) {
  private static final Pattern URL =
      Pattern.compile("kafka://([^/?@,]+:\\d+(?:,[^/?@,]+:\\d+)*)/?");

  private static final Pattern PLUG_INS =
      Pattern.compile(".*\\.class(es)?|metric\\.reporters|(config|security)\\.providers");

  public static KafkaSettings of(StoreAddress address) {
    Matcher url = URL.matcher(address.url());
    if (!url.matches()) {
      throw StoreException.permanent(
          "The URL must be kafka://host:port[,host:port]. The topic and other settings are parameters.");
    }
    checkNames(address.parameters().keySet());
    Map<String, String> rest = new HashMap<>(address.parameters());
    String topic = rest.remove("topic");
    String partition = rest.remove("partition");
    String key = rest.remove("key");
    if (partition != null && !partition.strip().matches("\\d{1,9}")) {
      throw StoreException.permanent(
          "The parameter partition must be a number, not '" + partition + "'.");
    }
    if (rest.getOrDefault("acks", "").strip().equals("0")) {
      throw StoreException.permanent(
          "With acks=0, Kafka does not confirm that rows have arrived. Use acks=1 or acks=all.");
    }
    Map<String, Object> client = new HashMap<>(rest);
    client.put("bootstrap.servers", url.group(1));
    return new KafkaSettings(
        topic, partition == null ? null : Integer.valueOf(partition.strip()), key, client);
  }

  private static void checkNames(Set<String> given) {
    List<String> known =
        Stream.of(
                Set.of("topic", "partition", "key"),
                ProducerConfig.configNames(),
                ConsumerConfig.configNames(),
                AdminClientConfig.configNames())
            .flatMap(Set::stream)
            .toList();
    new ParameterNames("Kafka", known, false).refuseUnknown(given, PLUG_INS);
  }

  /** Adds time-outs that end a request to a lost broker in seconds. Kafka's own take minutes. */
  Map<String, Object> withTimeouts(Map<String, Object> defaults) {
    Map<String, Object> all = new HashMap<>(defaults);
    all.put("max.block.ms", "15000");
    // Kafka refuses these settings unless they agree with each other.
    if (Stream.of(
            "request.timeout.ms", "delivery.timeout.ms", "linger.ms", "default.api.timeout.ms")
        .noneMatch(client::containsKey)) {
      all.putAll(
          Map.of(
              "request.timeout.ms",
              "15000",
              "delivery.timeout.ms",
              "20000",
              "default.api.timeout.ms",
              "15000"));
    }
    all.putAll(client);
    return all;
  }

  boolean tunesBatching() {
    return Stream.of("linger.ms", "batch.size", "buffer.memory").anyMatch(client::containsKey);
  }

  String topicOf(TableName table) {
    return topic == null ? table.name() : topic;
  }

  @Override
  public String toString() {
    return "KafkaSettings";
  }
}
