package io.rowferry.connectors.file.parquet;

import com.fasterxml.jackson.core.JsonGenerator;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.file.columnar.NestedJson;
import io.rowferry.connectors.file.columnar.RowAssembler;
import io.rowferry.connectors.file.columnar.StringContent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.VariantLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** A column of lists, maps or structs in one row group, as JSON. */
final class NestedColumnReader implements RowAssembler.Cells {
  private final NestedJson cell = new NestedJson();
  private final JsonGenerator json = cell.generator();
  private final ParquetFooter footer;
  private final RecordReader<Group> records;
  private final boolean repeated;
  private final Field top;

  /** Writes what a record has for one field. */
  private interface Field {
    void write(Group record) throws IOException;
  }

  /** Writes one of a field's repetitions. */
  private interface Value {
    void write(Group record, int repetition) throws IOException;
  }

  NestedColumnReader(Type field, ParquetFooter footer, PageReadStore pages) {
    this.footer = footer;
    MessageType alone = new MessageType("row", field);
    top = field(alone, 0);
    repeated = field.isRepetition(Type.Repetition.REPEATED);
    records =
        new ColumnIOFactory(footer.createdBy())
            .getColumnIO(alone)
            .getRecordReader(pages, new GroupRecordConverter(alone));
  }

  @Override
  public void add(RowBatch batch, int row) throws IOException {
    Group record = records.read();
    if (!repeated && record.getFieldRepetitionCount(0) == 0) {
      batch.addNull();
    } else {
      top.write(record);
      cell.addTo(batch);
    }
  }

  private Field field(GroupType parent, int place) {
    Value value = value(parent.getType(place), place);
    if (parent.getType(place).isRepetition(Type.Repetition.REPEATED)) {
      return array(place, value);
    }
    return record -> {
      if (record.getFieldRepetitionCount(place) == 0) {
        json.writeNull();
      } else {
        value.write(record, 0);
      }
    };
  }

  private Field array(int place, Value element) {
    return record -> {
      json.writeStartArray();
      for (int index = 0; index < record.getFieldRepetitionCount(place); index++) {
        element.write(record, index);
      }
      json.writeEndArray();
    };
  }

  private Value value(Type type, int place) {
    if (type.isPrimitive()) {
      return plain(type.asPrimitiveType(), place, false);
    }
    Field content = content(type.asGroupType());
    return (record, repetition) -> content.write(record.getGroup(place, repetition));
  }

  private Field content(GroupType group) {
    LogicalTypeAnnotation logical = group.getLogicalTypeAnnotation();
    if (logical instanceof VariantLogicalTypeAnnotation) {
      throw StoreException.permanent(
          group.getName() + " is a VARIANT, which is not read. Choose the other columns.");
    }
    boolean wraps =
        group.getFieldCount() == 1 && group.getType(0).isRepetition(Type.Repetition.REPEATED);
    if (wraps && logical instanceof ListLogicalTypeAnnotation) {
      return list(group);
    }
    boolean map =
        logical instanceof MapLogicalTypeAnnotation || logical instanceof MapKeyValueTypeAnnotation;
    return wraps && map ? map(group) : struct(group);
  }

  /** By the format's rules for older files, in which the repeated field is itself the element. */
  private Field list(GroupType list) {
    Type inner = list.getType(0);
    if (inner.isPrimitive()
        || inner.asGroupType().getFieldCount() > 1
        || inner.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
        || inner.getName().equals("array")
        || inner.getName().equals(list.getName() + "_tuple")) {
      return field(list, 0);
    }
    Field element = field(inner.asGroupType(), 0);
    return array(0, (record, index) -> element.write(record.getGroup(0, index)));
  }

  private Field map(GroupType map) {
    GroupType entry = map.getType(0).asGroupType();
    Type keys = entry.getType(0);
    if (entry.getFieldCount() != 2
        || !keys.isPrimitive()
        || !NestedJson.namesFields(ParquetTypes.valueType(keys.asPrimitiveType()))) {
      return field(map, 0);
    }
    Value key = plain(keys.asPrimitiveType(), 0, true);
    Field value = field(entry, 1);
    return record -> {
      json.writeStartObject();
      for (int index = 0; index < record.getFieldRepetitionCount(0); index++) {
        key.write(record.getGroup(0, index), 0);
        value.write(record.getGroup(0, index));
      }
      json.writeEndObject();
    };
  }

  private Field struct(GroupType struct) {
    List<Field> fields = new ArrayList<>();
    for (int place = 0; place < struct.getFieldCount(); place++) {
      fields.add(field(struct, place));
    }
    return record -> {
      json.writeStartObject();
      for (int place = 0; place < fields.size(); place++) {
        json.writeFieldName(struct.getFieldName(place));
        fields.get(place).write(record);
      }
      json.writeEndObject();
    };
  }

  private Value plain(PrimitiveType type, int place, boolean asName) {
    NestedJson.Leaf leaf = new NestedJson.Leaf(ParquetTypes.valueType(type));
    ParquetDecoder decoder = new ParquetDecoder(type, StringContent.TEXT, footer, leaf.cell());
    return (record, index) -> {
      switch (type.getPrimitiveTypeName()) {
        case BOOLEAN -> decoder.addBoolean(record.getBoolean(place, index));
        case INT32 -> decoder.addInt(record.getInteger(place, index));
        case INT64 -> decoder.addLong(record.getLong(place, index));
        case INT96 -> decoder.addBinary(record.getInt96(place, index));
        case FLOAT -> decoder.addFloat(record.getFloat(place, index));
        case DOUBLE -> decoder.addDouble(record.getDouble(place, index));
        case BINARY, FIXED_LEN_BYTE_ARRAY -> decoder.addBinary(record.getBinary(place, index));
      }
      if (asName) {
        leaf.writeName(json);
      } else {
        leaf.writeValue(json);
      }
    };
  }
}
