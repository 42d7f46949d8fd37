package io.rowferry.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import io.rowferry.connectors.change.LogStart;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.JsonDocuments;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The topics have the envelopes that Debezium's own engine produces for the same changes. */
class EnvelopeParityTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL", "MARIADB"})
  void theEnvelopesAreThoseOfDebeziumsEngine(SourceServer source) throws Exception {
    try (StreamFixture rig = new StreamFixture(source, null)) {
      boolean postgres = source == SourceServer.POSTGRES;
      TableName table = new TableName(postgres ? "public" : rig.source.name(), "t");
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, s varchar(9) DEFAULT 'd', n decimal(9,2), d date, at timestamp(6) NULL, j json, x "
              + (postgres ? "int[]" : "set('a','b')")
              + ")");
      rig.start();
      List<JsonNode> expected = new CopyOnWriteArrayList<>();
      CompletableFuture<Boolean> streaming = new CompletableFuture<>();
      try (DebeziumEngine<?> engine =
          DebeziumEngine.create(Json.class)
              .using(settings(rig, table))
              .notifying(
                  record -> {
                    if (record.destination().equals(rig.name + "." + table)) {
                      expected.add(JsonDocuments.tree(String.valueOf(record.value())));
                    } else if (record.destination().startsWith("__debezium-heartbeat")) {
                      streaming.complete(true);
                    }
                  })
              .build()) {
        new Thread(engine).start();
        rig.await(streaming::isDone);
        rig.source.execute(
            "INSERT INTO t VALUES (1, 'é🚢', 1.50, '2024-02-29', '2024-01-02 03:04:05.000006', '{\"a\": [1]}', "
                + (postgres ? "'{1,2}'" : "'a,b'")
                + "), (2, NULL, NULL, NULL, NULL, NULL, NULL)",
            "UPDATE t SET n = 2 WHERE id = 1",
            "UPDATE t SET id = 3 WHERE id = 2",
            "DELETE FROM t WHERE id = 1",
            "TRUNCATE TABLE t");
        rig.await(() -> expected.size() >= 9);
      } finally {
        if (postgres) {
          rig.source.execute(
              "SELECT pg_terminate_backend(active_pid, 5000) FROM pg_replication_slots WHERE slot_name = 'engine_"
                  + rig.name
                  + "'",
              "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = 'engine_"
                  + rig.name
                  + "'");
        }
      }
      assertThat(Maps.difference(fields(rig.awaitTopic(table.toString(), 9)), fields(expected)))
          .hasToString("equal");
    }
  }

  private static Properties settings(StreamFixture rig, TableName table) {
    Properties settings = new Properties();
    settings.putAll(
        rig.context().log().debeziumSettings(new LogStart(List.of(table), null, List.of(), false)));
    settings.putAll(
        Map.of(
            "name",
            rig.name,
            "topic.prefix",
            rig.name,
            "slot.name",
            "engine_" + rig.name,
            "database.server.id",
            "77",
            "offset.storage",
            "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
            "schema.history.internal",
            "io.debezium.relational.history.MemorySchemaHistory",
            "snapshot.mode",
            "no_data",
            "skipped.operations",
            "none",
            "heartbeat.interval.ms",
            "100",
            "converter.replace.null.with.default",
            "false"));
    return settings;
  }

  /** By message and field. Leaves out the times of processing, and the previous commit's LSN. */
  private static Map<String, JsonNode> fields(List<JsonNode> envelopes) {
    Map<String, JsonNode> fields = new TreeMap<>();
    for (int i = 0; i < envelopes.size(); i++) {
      String message = i + "/";
      JsonNode payload = envelopes.get(i).path("payload");
      fields.put(message + "schema", envelopes.get(i).path("schema"));
      payload.properties().stream()
          .filter(field -> !field.getKey().matches("ts_.s|source"))
          .forEach(field -> fields.put(message + field.getKey(), field.getValue()));
      payload.path("source").properties().stream()
          .filter(field -> !field.getKey().equals("sequence"))
          .forEach(field -> fields.put(message + "source/" + field.getKey(), field.getValue()));
    }
    return fields;
  }
}
