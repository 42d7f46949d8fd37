package io.rowferry.cdc.kafka;

import io.rowferry.activities.stream.StreamRecord;
import io.rowferry.connectors.change.ValueVersions;
import java.util.Map;

/** A table's {@link ValueVersions} in the state topic, as far as the table's topic has come. */
public record StoredValueVersions(
    String identity,
    String storage,
    Map<String, String> columns,
    Map<String, String> revisions,
    Map<String, Map<String, String>> labels)
    implements StreamRecord {
  public static StoredValueVersions of(ValueVersions now) {
    return new StoredValueVersions(
        now.identity(), now.storage(), now.columns(), now.revisions(), now.labels());
  }

  ValueVersions restore() {
    return new ValueVersions(identity, storage, columns, revisions, labels);
  }
}
