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

/** Reads a list, map or struct column of one row group as JSON. */
final class NestedColumnReader implements RowAssembler.Cells {
  private final NestedJson cell = new NestedJson();
  private final JsonGenerator json = cell.generator();
  private final ParquetFooter footer;
  private final RecordReader<Group> records;
  private final boolean repeated;
  private final Field top;

  /** Writes a record's value for one field. */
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

  private Field field(GroupType parent, int position) {
    Value value = value(parent.getType(position), position);
    if (parent.getType(position).isRepetition(Type.Repetition.REPEATED)) {
      return array(position, value);
    }
    return record -> {
      if (record.getFieldRepetitionCount(position) == 0) {
        json.writeNull();
      } else {
        value.write(record, 0);
      }
    };
  }

  private Field array(int position, Value element) {
    return record -> {
      json.writeStartArray();
      for (int index = 0; index < record.getFieldRepetitionCount(position); index++) {
        element.write(record, index);
      }
      json.writeEndArray();
    };
  }

  private Value value(Type type, int position) {
    if (type.isPrimitive()) {
      return plain(type.asPrimitiveType(), position, false);
    }
    Field content = content(type.asGroupType());
    return (record, repetition) -> content.write(record.getGroup(position, repetition));
  }

  private Field content(GroupType group) {
    LogicalTypeAnnotation logical = group.getLogicalTypeAnnotation();
    if (logical instanceof VariantLogicalTypeAnnotation) {
      throw StoreException.permanent(
          group.getName()
              + " is a VARIANT, which Rowferry cannot read. Select the other columns with --source-columns.");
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

  /**
   * Follows Parquet's backward-compatibility rules, under which the repeated field may itself be
   * the element.
   */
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
        || !NestedJson.isObjectKey(ParquetTypes.valueType(keys.asPrimitiveType()))) {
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
    for (int position = 0; position < struct.getFieldCount(); position++) {
      fields.add(field(struct, position));
    }
    return record -> {
      json.writeStartObject();
      for (int position = 0; position < fields.size(); position++) {
        json.writeFieldName(struct.getFieldName(position));
        fields.get(position).write(record);
      }
      json.writeEndObject();
    };
  }

  private Value plain(PrimitiveType type, int position, boolean asName) {
    NestedJson.Leaf leaf = new NestedJson.Leaf(ParquetTypes.valueType(type));
    ParquetDecoder decoder = new ParquetDecoder(type, StringContent.TEXT, footer, leaf.cell());
    return (record, index) -> {
      switch (type.getPrimitiveTypeName()) {
        case BOOLEAN -> decoder.addBoolean(record.getBoolean(position, index));
        case INT32 -> decoder.addInt(record.getInteger(position, index));
        case INT64 -> decoder.addLong(record.getLong(position, index));
        case INT96 -> decoder.addBinary(record.getInt96(position, index));
        case FLOAT -> decoder.addFloat(record.getFloat(position, index));
        case DOUBLE -> decoder.addDouble(record.getDouble(position, index));
        case BINARY, FIXED_LEN_BYTE_ARRAY -> decoder.addBinary(record.getBinary(position, index));
      }
      if (asName) {
        leaf.writeName(json);
      } else {
        leaf.writeValue(json);
      }
    };
  }
}
