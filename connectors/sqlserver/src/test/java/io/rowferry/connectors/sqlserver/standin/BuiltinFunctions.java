package io.rowferry.connectors.sqlserver.standin;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.h2.util.JSR310Utils;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/** SQL Server's functions. H2 calls each public one, on the thread of the session that asks. */
public final class BuiltinFunctions {
  static final ThreadLocal<TdsSession> SESSION = new ThreadLocal<>();
  static final List<String> TYPES =
      List.of(
          "bit",
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "decimal",
          "numeric",
          "money",
          "smallmoney",
          "real",
          "float",
          "char",
          "nchar",
          "varchar",
          "nvarchar",
          "text",
          "ntext",
          "binary",
          "varbinary",
          "image",
          "timestamp",
          "date",
          "time",
          "smalldatetime",
          "datetime",
          "datetime2",
          "datetimeoffset",
          "uniqueidentifier",
          "xml",
          "sql_variant",
          "hierarchyid",
          "geometry",
          "geography");

  private BuiltinFunctions() {}

  public static Integer objectId(String... nameAndType) {
    TransactSqlBatch name = new TransactSqlBatch(nameAndType[0], List.of());
    return contents().find(name.table(name.text)).map(relation -> relation.id).orElse(null);
  }

  public static String objectName(Integer id) {
    return contents().find(id).map(relation -> relation.name.name()).orElse(null);
  }

  public static String objectSchemaName(Integer id) {
    return contents().find(id).map(relation -> relation.name.schema()).orElse(null);
  }

  public static String objectDefinition(Integer id) {
    return contents()
        .find(id)
        .filter(relation -> SESSION.get().owner)
        .map(relation -> relation.definition)
        .orElse(null);
  }

  public static String colName(int id, int column) {
    return contents().find(id).map(relation -> relation.fields.get(column - 1).name()).orElse(null);
  }

  public static Integer schemaId(String name) {
    return contents().schemas.contains(name) ? List.copyOf(contents().schemas).indexOf(name) : null;
  }

  public static String schemaName(int... id) {
    return List.copyOf(contents().schemas).get(id.length == 0 ? 0 : id[0]);
  }

  public static String typeName(int id) {
    return TYPES.get(id);
  }

  public static String dbName() {
    return contents().name;
  }

  public static String quotename(String name) {
    return "[" + name.replace("]", "]]") + "]";
  }

  public static int dbId() {
    return 1;
  }

  public static Integer collationproperty(String collation, String property) {
    return collation != null && property.equals("CodePage") ? TdsType.codePage(collation) : null;
  }

  public static int hasPermsByName(
      String object, String kind, String permission, String... column) {
    if (kind.equals("DATABASE") || permission.equals("UNMASK")) {
      return SESSION.get().owner ? 1 : 0;
    }
    return objectId(object) != null
            && kind.equals("OBJECT")
            && (SESSION.get().owner || !permission.equals("ALTER"))
        ? 1
        : 0;
  }

  /**
   * The first row gets the value on which ABS overflows, and the low bits of every value are zero.
   */
  public static int checksum(long row) {
    return Integer.MIN_VALUE + 256 * (int) (row - 1);
  }

  public static OffsetDateTime switchoffset(OffsetDateTime moment, String offset) {
    return moment == null ? null : moment.withOffsetSameInstant(ZoneOffset.of(offset));
  }

  public static byte[] toBytes(Value value, int length) {
    Object plain = plain(value);
    byte[] bytes = plain instanceof String text ? units(text) : (byte[]) plain;
    return bytes == null || length < 0 || bytes.length <= length
        ? bytes
        : Arrays.copyOf(bytes, length);
  }

  /** Like CONVERT, this silently truncates a text that is too long. */
  public static String toText(Value value, int length, int style, int digits) {
    Object plain = plain(value);
    if (plain == null) {
      return null;
    }
    String time = "HH:mm:ss" + (digits == 0 ? "" : "." + "S".repeat(digits));
    String text = value.getString();
    if (plain instanceof byte[] bytes) {
      text = style == 1 ? "0x" + HexFormat.of().formatHex(bytes) : fromUnits(bytes);
    } else if (plain instanceof LocalTime clock) {
      text = clock.format(DateTimeFormatter.ofPattern(time));
    } else if (plain instanceof LocalDateTime moment) {
      text = moment.format(DateTimeFormatter.ofPattern("uuuu-MM-dd " + time));
    } else if (plain instanceof OffsetDateTime moment) {
      text = moment.format(DateTimeFormatter.ofPattern("uuuu-MM-dd " + time + " xxx"));
    } else if (plain instanceof BigDecimal number) {
      text = number.toPlainString();
    }
    return length < 0 || text.length() <= length ? text : text.substring(0, length);
  }

  static String alias(String method) {
    return "SS_" + method.replaceAll("[A-Z]", "_$0").toUpperCase(Locale.ROOT);
  }

  /** Copies each UTF-16 code unit, including unpaired surrogates. */
  static byte[] units(String text) {
    ByteBuffer bytes = ByteBuffer.allocate(2 * text.length()).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asCharBuffer().put(text);
    return bytes.array();
  }

  static String fromUnits(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asCharBuffer().toString();
  }

  private static @Nullable Object plain(Value value) {
    return switch (value.getValueType()) {
      case Value.NULL -> null;
      case Value.TIME -> JSR310Utils.valueToLocalTime(value, null);
      case Value.TIMESTAMP -> JSR310Utils.valueToLocalDateTime(value, null);
      case Value.TIMESTAMP_TZ -> JSR310Utils.valueToOffsetDateTime(value, null);
      case Value.NUMERIC -> value.getBigDecimal();
      case Value.BINARY, Value.VARBINARY -> value.getBytes();
      default -> value.getString();
    };
  }

  private static StandInCatalog contents() {
    return SESSION.get().contents;
  }
}
