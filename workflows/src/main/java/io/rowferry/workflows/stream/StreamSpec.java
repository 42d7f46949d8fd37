package io.rowferry.workflows.stream;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.workflows.job.FieldChecks;
import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.job.JsonDocuments;
import io.rowferry.workflows.secret.StoreUrl;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One stream's document.
 *
 * @param replica null for a stream that only feeds Kafka
 * @param heartbeatSeconds how often an idle source is made to show its position
 * @param debezium Debezium's own settings, of those in {@link #DEBEZIUM_SETTINGS}
 */
public record StreamSpec(
    String name,
    StreamSource source,
    @Nullable ReplicaSpec replica,
    KafkaSpec kafka,
    SchemaChangeSpec schemaChanges,
    Integer heartbeatSeconds,
    Map<String, String> debezium) {
  /** The fields that hold an endpoint. */
  public static final List<String> ENDPOINTS = List.of("source", "replica", "kafka");

  /** These shape the envelope or the batches. Any other could lose a change, or load a class. */
  public static final List<String> DEBEZIUM_SETTINGS =
      List.of(
          "bigint.unsigned.handling.mode",
          "binary.handling.mode",
          "database.pdb.name",
          "decimal.handling.mode",
          "hstore.handling.mode",
          "interval.handling.mode",
          "max.batch.size",
          "max.queue.size",
          "poll.interval.ms",
          "snapshot.locking.mode",
          "time.precision.mode",
          "tombstones.on.delete",
          "unavailable.value.placeholder");

  public StreamSpec {
    FieldChecks.required(name, "name");
    if (!name.matches("[A-Za-z0-9][A-Za-z0-9_-]{0,39}")) {
      throw new InvalidJobException(
          "name",
          "must be up to 40 letters, digits, hyphens and underscores, since it names topics and a slot");
    }
    FieldChecks.required(source, "source.connect");
    kafka = requireNonNullElse(kafka, KafkaSpec.USUAL);
    schemaChanges = requireNonNullElse(schemaChanges, SchemaChangeSpec.USUAL);
    heartbeatSeconds = requireNonNullElse(heartbeatSeconds, 5);
    FieldChecks.within(heartbeatSeconds, 1, 3600, "heartbeatSeconds");
    debezium = FieldChecks.orEmpty(debezium);
    for (String setting : debezium.keySet()) {
      if (!DEBEZIUM_SETTINGS.contains(setting)) {
        throw new InvalidJobException(
            "debezium." + setting,
            "cannot be set; those that can are " + String.join(", ", DEBEZIUM_SETTINGS));
      }
    }
    if (replica == null && !kafka.tableTopics()) {
      throw new InvalidJobException(
          "kafka.tableTopics", "must be true in a stream with no replica");
    }
    if (replica != null && kafka.snapshot()) {
      throw new InvalidJobException(
          "kafka.snapshot",
          "is for a stream with no replica; a replica has a first load of its own");
    }
  }

  public static StreamSpec parse(@Nullable JsonNode document) {
    if (document == null || !document.isObject()) {
      throw new InvalidJobException("", "must be an object with a name and a source");
    }
    return JsonDocuments.read(document, StreamSpec.class);
  }

  public ObjectNode toTree() {
    return JsonDocuments.writeWhole(this);
  }

  /** How the names of its topics begin. */
  public String prefix() {
    return requireNonNullElse(kafka.prefix(), name);
  }

  /** One line that says what is streamed, with no password in it. */
  public String title() {
    return requireNonNullElse(source.connection(), StoreUrl.of(source.connect()).place())
        + " to "
        + (replica == null
            ? "Kafka"
            : requireNonNullElse(replica.connection(), StoreUrl.of(replica.connect()).place()));
  }

  @Override
  public String toString() {
    return name;
  }
}
