package io.rowferry.connectors.file.orc;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.columnar.StringContent;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.apache.orc.TypeDescription;
import org.apache.orc.TypeDescription.Category;

/**
 * Maps between ORC's types and Rowferry's. A column's native type is its ORC type, optionally
 * followed by {@code of} and its {@link StringContent}.
 */
final class OrcTypes {
  private static final String OF = " of ";

  private OrcTypes() {}

  static List<Column> columns(TypeDescription schema) {
    if (schema.getCategory() != Category.STRUCT) {
      throw StoreException.permanent("The file's rows are " + schema + ", and have no columns.");
    }
    List<Column> columns = new ArrayList<>();
    for (int position = 0; position < schema.getFieldNames().size(); position++) {
      columns.add(column(schema.getFieldNames().get(position), schema.getChildren().get(position)));
    }
    return columns;
  }

  static StringContent form(TypeDescription type) {
    return type.getCategory() == Category.STRING
        ? StringContent.noted(type.getAttributeValue(StringContent.NOTE))
        : StringContent.TEXT;
  }

  static ValueType valueType(TypeDescription type) {
    return switch (type.getCategory()) {
      case BOOLEAN -> ValueType.of(Kind.BOOLEAN);
      case BYTE -> ValueType.precise(Kind.INTEGER, Byte.SIZE);
      case SHORT -> ValueType.precise(Kind.INTEGER, Short.SIZE);
      case INT -> ValueType.precise(Kind.INTEGER, Integer.SIZE);
      case LONG -> ValueType.precise(Kind.INTEGER, Long.SIZE);
      case FLOAT -> ValueType.precise(Kind.FLOAT, Float.SIZE).with(Trait.NAN, Trait.INFINITY);
      case DOUBLE -> ValueType.precise(Kind.FLOAT, Double.SIZE).with(Trait.NAN, Trait.INFINITY);
      case DECIMAL -> ValueType.decimal(type.getPrecision(), type.getScale());
      case STRING -> form(type).type();
      case VARCHAR -> ValueType.sized(Kind.TEXT, type.getMaxLength()).with(Trait.NUL);
      case CHAR -> ValueType.sized(Kind.TEXT, type.getMaxLength()).with(Trait.NUL, Trait.PADDED);
      case BINARY, Geometry, Geography -> ValueType.of(Kind.BINARY);
      case DATE -> ValueType.of(Kind.DATE).with(Trait.FAR_DATES);
      case TIMESTAMP -> ValueType.precise(Kind.TIMESTAMP, 9).with(Trait.FAR_DATES);
      case TIMESTAMP_INSTANT -> ValueType.precise(Kind.INSTANT, 9).with(Trait.FAR_DATES);
      case LIST, MAP, STRUCT, UNION -> ValueType.of(Kind.JSON);
    };
  }

  /** Returns the column as it is stored in a new file. */
  static Column design(Column wanted) {
    return column(wanted.name(), typeFor(wanted.type()));
  }

  /** Builds the schema for writing columns that came from {@link #columns} or {@link #design}. */
  static TypeDescription schema(List<Column> columns) {
    TypeDescription schema = TypeDescription.createStruct();
    for (Column column : columns) {
      if (column.nativeType().matches("(?si).*<.*|geo.*")) {
        throw StoreException.permanent(
            "Column %s of the file is %s, which Rowferry reads but does not write."
                    .formatted(column.name(), column.nativeType())
                + " Write to another file.");
      }
      String[] words = column.nativeType().split(OF, -1);
      schema.addField(
          column.name(),
          words.length > 1
              ? string(StringContent.noted(words[1]))
              : TypeDescription.fromString(words[0]));
    }
    return schema;
  }

  private static Column column(String name, TypeDescription type) {
    StringContent form = form(type);
    return Column.of(
        name, type + (form == StringContent.TEXT ? "" : OF + form.note()), valueType(type), true);
  }

  private static TypeDescription typeFor(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> TypeDescription.createBoolean();
      case INTEGER -> type.precision() > Long.SIZE ? string(StringContent.DECIMAL) : integer(type);
      case DECIMAL -> {
        ValueType fixed = StringContent.fixedDecimal(type);
        yield fixed == null
            ? string(StringContent.DECIMAL)
            : decimal(fixed.precision(), fixed.scale());
      }
      case FLOAT ->
          type.precision() == Float.SIZE
              ? TypeDescription.createFloat()
              : TypeDescription.createDouble();
      case BINARY -> TypeDescription.createBinary();
      case DATE -> TypeDescription.createDate();
      case TIMESTAMP -> TypeDescription.createTimestamp();
      case INSTANT -> TypeDescription.createTimestampInstant();
      case TEXT, BITS, TIME, UUID, JSON, OTHER -> string(StringContent.of(type));
    };
  }

  private static TypeDescription integer(ValueType type) {
    int bits = type.signedBits();
    if (bits <= Short.SIZE) {
      return bits <= Byte.SIZE ? TypeDescription.createByte() : TypeDescription.createShort();
    }
    if (bits <= Long.SIZE) {
      return bits <= Integer.SIZE ? TypeDescription.createInt() : TypeDescription.createLong();
    }
    return decimal(20, 0);
  }

  private static TypeDescription decimal(int precision, int scale) {
    return TypeDescription.createDecimal().withScale(scale).withPrecision(precision);
  }

  private static TypeDescription string(StringContent form) {
    TypeDescription string = TypeDescription.createString();
    return form == StringContent.TEXT
        ? string
        : string.setAttribute(StringContent.NOTE, form.note());
  }
}
