package io.rowferry.workflows.stream;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.job.FieldChecks;
import io.rowferry.workflows.job.InvalidJobException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the changes are published, and how.
 *
 * @param connect {@code kafka://host:port}; null for the CDC app's own cluster
 * @param parameters settings of Kafka's clients, for that cluster
 * @param tableTopics whether each table has a topic of Debezium's envelopes
 * @param schemas whether an envelope carries its schema
 * @param partitions of a table's topic, when it is made
 * @param snapshot whether the rows that are there at the start are published, too
 */
public record KafkaSpec(
    @Nullable String connect,
    Map<String, String> parameters,
    @Nullable String prefix,
    Boolean tableTopics,
    Boolean schemas,
    Integer partitions,
    Boolean snapshot) {
  static final KafkaSpec DEFAULT = new KafkaSpec(null, Map.of(), null, true, true, 1, false);

  /** What a stream with the direct transport has: it publishes nothing. */
  static final KafkaSpec UNUSED = new KafkaSpec(null, Map.of(), null, false, false, 1, false);

  public KafkaSpec {
    connect = FieldChecks.blankToNull(connect);
    parameters = FieldChecks.orEmpty(parameters);
    prefix = FieldChecks.blankToNull(prefix);
    tableTopics = requireNonNullElse(tableTopics, true);
    schemas = requireNonNullElse(schemas, true);
    partitions = requireNonNullElse(partitions, 1);
    snapshot = requireNonNullElse(snapshot, false);
    FieldChecks.within(partitions, 1, 1000, "kafka.partitions");
    if (prefix != null && !prefix.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,99}")) {
      throw new InvalidJobException(
          "kafka.prefix", "must be up to 100 letters, digits, dots, hyphens and underscores");
    }
    if (connect == null && !parameters.isEmpty()) {
      throw new InvalidJobException("kafka.connect", "is needed with kafka.parameters");
    }
  }

  @Override
  public String toString() {
    return "Kafka";
  }
}
