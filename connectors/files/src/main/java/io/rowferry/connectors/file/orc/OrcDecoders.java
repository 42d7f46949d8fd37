package io.rowferry.connectors.file.orc;

import com.fasterxml.jackson.core.JsonGenerator;
import io.rowferry.connectors.batch.CellFormatter;
import io.rowferry.connectors.file.columnar.NestedJson;
import io.rowferry.connectors.file.columnar.RowAssembler.Cells;
import io.rowferry.connectors.file.columnar.StringContent;
import io.rowferry.connectors.type.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.orc.TypeDescription;
import org.apache.orc.TypeDescription.Category;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.Decimal64ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.MultiValuedColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.UnionColumnVector;

/** Converts ORC column vectors to cells. Nested values become JSON. */
final class OrcDecoders {
  private static final int NANOS_PER_SECOND = 1_000_000_000;

  private OrcDecoders() {}

  private interface Value {
    void write(int row) throws IOException;
  }

  static Cells of(TypeDescription type, ColumnVector vector) {
    Cells present =
        type.getCategory().isPrimitive() ? primitive(type, vector) : nested(type, vector);
    return (batch, row) -> {
      int at = vectorIndex(vector, row);
      if (vector.noNulls || !vector.isNull[at]) {
        present.add(batch, at);
      } else {
        batch.addNull();
      }
    };
  }

  /**
   * The reader marks floats as repeating if they compare equal, as 0 and -0 do. It still fills in
   * every value, so read each one.
   */
  private static int vectorIndex(ColumnVector vector, int row) {
    return vector.isRepeating && !(vector.noNulls && vector instanceof DoubleColumnVector)
        ? 0
        : row;
  }

  private static Cells primitive(TypeDescription type, ColumnVector vector) {
    int scale = type.getScale();
    if (vector instanceof Decimal64ColumnVector small) {
      return (batch, row) -> CellFormatter.addDecimal(batch, small.vector[row], scale);
    } else if (vector instanceof DecimalColumnVector large) {
      // Hive 0.11 stored no scale, so its values may have more decimal places than the type's
      // default.
      return (batch, row) ->
          batch.addText(
              large.vector[row].toFormatString(Math.max(scale, large.vector[row].scale())));
    } else if (vector instanceof LongColumnVector longs) {
      return type.getCategory() == Category.DATE
          ? (batch, row) -> CellFormatter.addDate(batch, longs.vector[row])
          : (batch, row) -> CellFormatter.addInteger(batch, longs.vector[row]);
    } else if (vector instanceof DoubleColumnVector doubles) {
      return (batch, row) -> CellFormatter.addFloat(batch, doubles.vector[row]);
    } else if (vector instanceof TimestampColumnVector timestamps) {
      // Both time and nanos include the milliseconds, and Arrow writes negative nanos before 1970.
      return (batch, row) -> {
        int nanos = timestamps.nanos[row];
        CellFormatter.addTimestamp(
            batch,
            Math.floorDiv(timestamps.time[row] - nanos / 1_000_000, 1000)
                + Math.floorDiv(nanos, NANOS_PER_SECOND),
            Math.floorMod(nanos, NANOS_PER_SECOND));
      };
    }
    BytesColumnVector bytes = (BytesColumnVector) vector;
    StringContent form = OrcTypes.form(type);
    return OrcTypes.valueType(type).kind() == Kind.BINARY
        ? (batch, row) -> batch.add(bytes.vector[row], bytes.start[row], bytes.length[row])
        : (batch, row) -> form.add(batch, bytes.vector[row], bytes.start[row], bytes.length[row]);
  }

  private static Cells nested(TypeDescription type, ColumnVector vector) {
    NestedJson cell = new NestedJson();
    Value value = value(type, vector, cell.generator());
    return (batch, row) -> {
      value.write(row);
      cell.addTo(batch);
    };
  }

  private static Value value(TypeDescription type, ColumnVector vector, JsonGenerator json) {
    if (type.getCategory().isPrimitive()) {
      NestedJson.Leaf leaf = new NestedJson.Leaf(OrcTypes.valueType(type));
      Cells cells = of(type, vector);
      return row -> {
        cells.add(leaf.cell(), row);
        leaf.writeValue(json);
      };
    }
    Value present = compound(type, vector, json);
    return row -> {
      int at = vectorIndex(vector, row);
      if (vector.noNulls || !vector.isNull[at]) {
        present.write(at);
      } else {
        json.writeNull();
      }
    };
  }

  private static Value compound(TypeDescription type, ColumnVector vector, JsonGenerator json) {
    List<TypeDescription> parts = type.getChildren();
    if (vector instanceof ListColumnVector list) {
      return collection(list, false, value(parts.get(0), list.child, json), json);
    } else if (vector instanceof MapColumnVector map) {
      return map(parts, map, json);
    } else if (vector instanceof UnionColumnVector union) {
      List<Value> choices = values(parts, union.fields, json);
      return row -> choices.get(union.tags[row]).write(row);
    }
    return object(
        type.getFieldNames(), values(parts, ((StructColumnVector) vector).fields, json), json);
  }

  private static Value map(List<TypeDescription> parts, MapColumnVector map, JsonGenerator json) {
    Value value = value(parts.get(1), map.values, json);
    if (!NestedJson.isObjectKey(OrcTypes.valueType(parts.get(0)))) {
      List<Value> pair = List.of(value(parts.get(0), map.keys, json), value);
      return collection(map, false, object(List.of("key", "value"), pair, json), json);
    }
    NestedJson.Leaf name = new NestedJson.Leaf(OrcTypes.valueType(parts.get(0)));
    Cells keys = of(parts.get(0), map.keys);
    Value entry =
        row -> {
          keys.add(name.cell(), row);
          name.writeName(json);
          value.write(row);
        };
    return collection(map, true, entry, json);
  }

  private static Value collection(
      MultiValuedColumnVector vector, boolean named, Value each, JsonGenerator json) {
    return row -> {
      if (named) {
        json.writeStartObject();
      } else {
        json.writeStartArray();
      }
      for (int index = 0; index < vector.lengths[row]; index++) {
        each.write((int) vector.offsets[row] + index);
      }
      if (named) {
        json.writeEndObject();
      } else {
        json.writeEndArray();
      }
    };
  }

  private static Value object(List<String> names, List<Value> values, JsonGenerator json) {
    return row -> {
      json.writeStartObject();
      for (int position = 0; position < names.size(); position++) {
        json.writeFieldName(names.get(position));
        values.get(position).write(row);
      }
      json.writeEndObject();
    };
  }

  private static List<Value> values(
      List<TypeDescription> types, ColumnVector[] vectors, JsonGenerator json) {
    List<Value> values = new ArrayList<>();
    for (int position = 0; position < types.size(); position++) {
      values.add(value(types.get(position), vectors[position], json));
    }
    return values;
  }
}
