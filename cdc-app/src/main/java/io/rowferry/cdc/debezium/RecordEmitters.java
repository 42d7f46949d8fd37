package io.rowferry.cdc.debezium;

import io.debezium.config.CommonConnectorConfig;
import io.debezium.data.Envelope;
import io.debezium.pipeline.spi.ChangeRecordEmitter;
import io.debezium.pipeline.spi.Partition;
import io.debezium.schema.DataCollectionSchema;
import io.rowferry.connectors.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;

/** Collects the records of one of Debezium's emitters. */
final class RecordEmitters {
  private RecordEmitters() {}

  /** A change's envelopes, with a tombstone after each delete unless the settings turn that off. */
  static <P extends Partition> List<SourceRecord> records(
      ChangeRecordEmitter<P> emitter,
      DataCollectionSchema table,
      String topic,
      CommonConnectorConfig config) {
    List<SourceRecord> records = new ArrayList<>(2);
    try {
      emitter.emitChangeRecords(
          table,
          (partition, schema, operation, key, value, offset, headers) -> {
            records.add(
                new SourceRecord(
                    Map.of(),
                    Map.of(),
                    topic,
                    null,
                    schema.keySchema(),
                    key,
                    value.schema(),
                    value,
                    null,
                    headers));
            if (operation == Envelope.Operation.DELETE && config.isEmitTombstoneOnDelete()) {
              records.add(
                  new SourceRecord(
                      Map.of(),
                      Map.of(),
                      topic,
                      null,
                      schema.keySchema(),
                      key,
                      null,
                      null,
                      null,
                      headers));
            }
          });
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw StoreException.retryable("The stream has stopped.");
    }
    return records;
  }
}
