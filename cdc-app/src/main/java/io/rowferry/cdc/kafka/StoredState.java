package io.rowferry.cdc.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import io.rowferry.activities.stream.CapturedTables;
import io.rowferry.activities.stream.ChangeJson;
import io.rowferry.activities.stream.StoredTableList;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.connectors.change.ValueVersions;
import io.rowferry.connectors.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * What a stream keeps in its compacted topic, as JSON under the keys below.
 *
 * @param tables null before the stream's first start
 * @param checkpoint null until there is a position to resume from
 * @param history the schema's history, in order
 * @param shapes by table, a digest of the layout that was last published as a schema change
 * @param partitions by their keys; kept only by a stream without a replica
 * @param dropped the keys of the tables that are dropped; kept as {@code partitions} are
 * @param versions by their keys; kept as {@code partitions} are
 */
public record StoredState(
    @Nullable CapturedTables tables,
    @Nullable Checkpoint checkpoint,
    List<String> history,
    Map<String, String> shapes,
    Map<String, Partitioning> partitions,
    Set<String> dropped,
    Map<String, ValueVersions> versions) {

  public static final String TABLES = "roll";
  public static final String CHECKPOINT = "checkpoint";
  public static final String SHAPE = "shape/";

  public static final String DROPPED = "dropped/";
  private static final String HISTORY = "history/";
  private static final String PARTITIONS = "partitions/";
  private static final String VERSIONS = "versions/";

  /**
   * How far the log has been published.
   *
   * @param beyond how many records of the next transaction each destination has had
   */
  public record Checkpoint(LogPosition position, Map<String, Long> beyond) {}

  /** A table's partitions by their ids, as far as its topic has come. */
  public record Partitioning(Map<String, CapturedTable.Partition> partitions) {}

  public static String versionsKey(TableName table) {
    return VERSIONS + table;
  }

  public static String partitionsKey(TableName table) {
    return PARTITIONS + table;
  }

  public static String historyKey(int number) {
    return HISTORY + "%09d".formatted(number);
  }

  public static ProducerRecord<byte[], byte[]> record(
      StreamTopics topics, String key, String json) {
    return new ProducerRecord<>(topics.state(), 0, key.getBytes(UTF_8), json.getBytes(UTF_8));
  }

  /** Call this only after fencing the stream's last producer, or the state may be incomplete. */
  public static StoredState read(StreamTopics topics) {
    SortedMap<String, String> latest = new TreeMap<>();
    try (TopicReader reader = topics.cluster().reader(topics.state())) {
      reader.read(
          reader.first(),
          reader.end(),
          record -> {
            if (record.key() == null || record.value() == null) {
              throw StoreException.permanent(
                  "The topic "
                      + topics.state()
                      + " is not a stream's own; choose another kafka.prefix.");
            }
            latest.put(new String(record.key(), UTF_8), new String(record.value(), UTF_8));
          });
    }
    CapturedTables captured =
        Optional.ofNullable(latest.get(TABLES)).map(StoredTableList::parse).orElse(null);
    Map<String, String> shapes = new HashMap<>();
    latest
        .subMap(SHAPE, SHAPE + "\uffff")
        .forEach((key, json) -> shapes.put(key, ChangeJson.readText(json)));
    Map<String, Partitioning> partitions = new HashMap<>();
    latest
        .subMap(PARTITIONS, PARTITIONS + "\uffff")
        .forEach(
            (key, json) ->
                partitions.put(key, ChangeJson.read(json, StoredPartitioning.class).restore()));
    Map<String, ValueVersions> versions = new HashMap<>();
    latest
        .subMap(VERSIONS, VERSIONS + "\uffff")
        .forEach(
            (key, json) ->
                versions.put(key, ChangeJson.read(json, StoredValueVersions.class).restore()));
    return new StoredState(
        captured,
        Optional.ofNullable(latest.get(CHECKPOINT))
            .map(json -> ChangeJson.read(json, StoredCheckpoint.class).restore())
            .orElse(null),
        latest.subMap(HISTORY, HISTORY + "\uffff").values().stream()
            .map(json -> ChangeJson.readText(json))
            .toList(),
        shapes,
        partitions,
        Set.copyOf(
            Maps.filterValues(latest.subMap(DROPPED, DROPPED + "\uffff"), "true"::equals).keySet()),
        versions);
  }

  public @Nullable LogPosition position() {
    return checkpoint == null ? null : checkpoint.position();
  }
}
