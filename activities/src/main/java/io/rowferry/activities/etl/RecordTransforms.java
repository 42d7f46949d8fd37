package io.rowferry.activities.etl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rowferry.activities.value.CellTransform;
import io.rowferry.activities.value.RefusedValue;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import io.rowferry.workflows.etl.EtlRecord;
import io.rowferry.workflows.job.JsonDocuments;
import io.rowferry.workflows.job.Transform;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Applies a copy's transforms to the fields of a record. Names match in any letter case. */
record RecordTransforms(List<Transform> transforms, String hashKey) {
  /** Limits the digits, because a short number with an exponent can expand to a huge one. */
  private static final int MAX_NUMBER_LENGTH = 1000;

  private static final Column TEXT = Column.neutral("", ValueType.of(Kind.TEXT), true);
  private static final String NULL = "null";

  EtlRecord apply(int index, EtlRecord record) {
    Map<String, String> fields = new LinkedHashMap<>();

    for (Map.Entry<String, String> field : record.fields().entrySet()) {
      String name = field.getKey();
      String value = field.getValue();
      boolean kept = true;
      for (Transform transform : transforms) {
        if (transform.column().equalsIgnoreCase(field.getKey())) {
          kept &= transform.operation() != Transform.Operation.DROP;
          name = transform.operation() == Transform.Operation.RENAME ? transform.argument() : name;
          value = changed(index, field.getKey(), value, transform);
        }
      }
      if (kept && fields.put(name, value) != null) {
        throw new EtlRecord.InvalidRecordException(
            index, name, "would appear twice after a rename");
      }
    }
    return new EtlRecord(record.id(), fields);
  }

  private String changed(int index, String field, String json, Transform transform) {
    Transform.Operation operation = transform.operation();
    boolean text = json.startsWith("\"");
    boolean number = json.matches("-?\\d.*");
    boolean suits =
        switch (operation) {
          case RENAME, DROP, CONSTANT, NULL -> true;
          case UPPER, LOWER, TRIM, UTC -> text;
          case ROUND, HASH -> text || number;
        };
    if (!suits && !json.equals(NULL)) {
      boolean rounds = operation == Transform.Operation.ROUND;
      throw new EtlRecord.InvalidRecordException(
          index, field, rounds ? "must be a number" : "must be text");
    }
    if (operation == Transform.Operation.RENAME || operation == Transform.Operation.DROP) {
      return json;
    }
    byte[] cell =
        json.equals(NULL)
            ? null
            : (text ? JsonDocuments.tree(json).asText() : json).getBytes(UTF_8);
    try {
      byte[] result = CellTransform.of(TEXT, List.of(transform), hashKey).change().apply(cell);
      if (result == null) {
        return NULL;
      }
      String formatted = new String(result, UTF_8);
      if (operation != Transform.Operation.ROUND) {
        return EtlRecord.quote(formatted);
      }
      if (formatted.length() > MAX_NUMBER_LENGTH || !formatted.matches("-?\\d.*")) {
        throw new EtlRecord.InvalidRecordException(
            index, field, "must be a finite number of at most " + MAX_NUMBER_LENGTH + " digits");
      }
      return formatted;
    } catch (RefusedValue e) {
      throw new EtlRecord.InvalidRecordException(index, field, requireNonNull(e.getMessage()));
    }
  }
}
