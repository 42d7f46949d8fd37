package io.rowferry.cdc.kafka;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TopicExistsException;

/** Names and creates a stream's topics. They get the broker's default replication factor. */
public record StreamTopics(KafkaCluster cluster, String prefix) {
  private static final Map<String, String> KEEP_FOREVER = Map.of("retention.ms", "-1");

  public String state() {
    return prefix + ".state";
  }

  public String ordered() {
    return prefix + ".ordered";
  }

  public String deadLetters() {
    return ordered() + ".DLT";
  }

  public String schemaChanges() {
    return prefix + ".schema-changes";
  }

  /** For the changes that Debezium cannot put into an envelope. */
  public String envelopeDeadLetters() {
    return prefix + ".envelopes.DLT";
  }

  /** It never changes, so each new instance fences the one before. */
  public String transactionalId() {
    return "rowferry-" + prefix;
  }

  /** Creates the stream's own topics if they are missing. Returns the ordered topic's id. */
  public String ensureOwn() {
    return cluster.administer(
        admin -> {
          create(
              admin,
              state(),
              1,
              Map.of("cleanup.policy", "compact", "segment.bytes", String.valueOf(4 << 20)));
          create(admin, deadLetters(), 1, KEEP_FOREVER);
          Optional<Uuid> created =
              create(
                  admin,
                  ordered(),
                  1,
                  Map.of(
                      "cleanup.policy",
                      "delete",
                      "retention.ms",
                      "-1",
                      "retention.bytes",
                      "-1",
                      "segment.bytes",
                      String.valueOf(KafkaCluster.MAX_RECORD_BYTES)));
          // A broker may not know a topic yet that has only just been created.
          if (created.isPresent()) {
            return created.get().toString();
          }
          return requireNonNull(
                  admin.describeTopics(List.of(ordered())).allTopicNames().get().get(ordered()))
              .topicId()
              .toString();
        });
  }

  public void ensure(String topic, int partitions) {
    cluster.administer(admin -> create(admin, topic, partitions, Map.of()));
  }

  public void trimOrdered(long firstNeeded) {
    cluster.administer(
        admin ->
            Optional.ofNullable(
                admin
                    .deleteRecords(
                        Map.of(
                            new TopicPartition(ordered(), 0),
                            RecordsToDelete.beforeOffset(firstNeeded)))
                    .all()
                    .get()));
  }

  public List<String> presentOwn() {
    Set<String> all = cluster.administer(admin -> admin.listTopics().names().get());
    return Stream.of(state(), ordered(), deadLetters()).filter(all::contains).toList();
  }

  /** The tables' topics stay, since they belong to their consumers. */
  public void deleteOwn() {
    List<String> present = presentOwn();
    cluster.administer(admin -> Optional.ofNullable(admin.deleteTopics(present).all().get()));
  }

  /** Returns the topic's id, or nothing if the topic already existed. */
  private static Optional<Uuid> create(
      Admin admin, String topic, int partitions, Map<String, String> own)
      throws ExecutionException, InterruptedException {
    Map<String, String> settings = new HashMap<>(own);
    // A segment must hold the largest record, and those of the state are small.
    settings.put(
        "max.message.bytes",
        own.getOrDefault("segment.bytes", String.valueOf(KafkaCluster.MAX_RECORD_BYTES)));
    try {
      return Optional.of(
          admin
              .createTopics(
                  List.of(
                      new NewTopic(topic, Optional.of(partitions), Optional.empty())
                          .configs(settings)))
              .topicId(topic)
              .get());
    } catch (ExecutionException e) {
      if (e.getCause() instanceof TopicExistsException) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
