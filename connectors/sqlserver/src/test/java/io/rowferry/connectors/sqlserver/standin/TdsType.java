package io.rowferry.connectors.sqlserver.standin;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.type.TypeName;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A SQL Server type, with its storage in H2 and its wire format.
 *
 * @param size its length or precision, or -1 for {@code max}
 * @param scale its scale, or its number of fractional digits of a second
 */
record TdsType(String name, int size, int scale, @Nullable String collation) {
  static final String DEFAULT_COLLATION = "Latin1_General_100_BIN2";
  private static final LocalDate FIRST_DAY = LocalDate.of(1, 1, 1);

  static TdsType parse(String written, @Nullable String collation) {
    TypeName type = TypeName.parse(written.replaceFirst("(?i)\\( ?max ?\\)", "(-1)"));
    String name =
        type.name().replace("double precision", "float").replace("rowversion", "timestamp");
    return switch (name) {
      case "time", "datetime2", "datetimeoffset" -> new TdsType(name, 0, type.argument(0, 7), null);
      case "datetime" -> new TdsType(name, 0, 3, null);
      case "money", "smallmoney" -> new TdsType(name, name.length() == 5 ? 19 : 10, 4, null);
      case "timestamp" -> new TdsType(name, 8, 0, null);
      default ->
          new TdsType(
              name,
              type.argument(0, -1),
              type.argument(1, 0),
              TransactSqlBatch.matches(".*(char|text)", name)
                  ? requireNonNullElse(collation, DEFAULT_COLLATION)
                  : null);
    };
  }

  static TdsType of(ResultSetMetaData shape, int column) throws SQLException {
    int size = shape.getPrecision(column);
    int scale = shape.getScale(column);
    return parse(
        switch (shape.getColumnTypeName(column)) {
          case "BOOLEAN" -> "bit";
          case "TINYINT", "SMALLINT" -> "smallint";
          case "INTEGER", "NULL" -> "int";
          case "DECIMAL", "NUMERIC" -> "decimal(" + Math.min(38, size) + "," + scale + ")";
          case "CHARACTER", "CHARACTER VARYING" ->
              "nvarchar(" + (size > 4000 ? -1 : Math.max(1, size)) + ")";
          case "BINARY", "BINARY VARYING" -> "varbinary(" + (size > 8000 ? -1 : size) + ")";
          case "TIME" -> "time(" + scale + ")";
          case "TIMESTAMP" -> "datetime2(" + Math.min(7, scale) + ")";
          case "TIMESTAMP WITH TIME ZONE" -> "datetimeoffset(" + Math.min(7, scale) + ")";
          case "UUID" -> "uniqueidentifier";
          default -> shape.getColumnTypeName(column);
        },
        null);
  }

  static int codePage(String collation) {
    return collation.endsWith("_UTF8") ? 65001 : collation.startsWith("Japanese") ? 932 : 1252;
  }

  String inH2() {
    String length = size < 0 ? "" : "(" + size + ")";
    return switch (name) {
      case "bit" -> "TINYINT";
      case "tinyint" -> "SMALLINT";
      case "smallint", "int", "bigint", "real", "date" -> name;
      case "float" -> "DOUBLE PRECISION";
      case "decimal", "numeric", "money", "smallmoney" -> "DECIMAL(" + size + "," + scale + ")";
      case "char", "nchar" -> "CHAR" + length;
      case "varchar", "nvarchar", "text", "ntext", "xml", "sql_variant" -> "VARCHAR" + length;
      case "binary", "timestamp" -> "BINARY" + length;
      case "varbinary", "image", "hierarchyid", "geometry", "geography" -> "VARBINARY" + length;
      case "time" -> "TIME(" + scale + ")";
      case "smalldatetime", "datetime", "datetime2" -> "TIMESTAMP(" + scale + ")";
      case "datetimeoffset" -> "TIMESTAMP(" + scale + ") WITH TIME ZONE";
      case "uniqueidentifier" -> "UUID";
      default -> throw new TdsError(2715, "Cannot find data type " + name + ".");
    };
  }

  int bytes() {
    return name.endsWith("money")
        ? (size == 19 ? 8 : 4)
        : size > 0 && TransactSqlBatch.matches("n(var)?char", name) ? 2 * size : size;
  }

  /** Applies the silent changes that SQL Server makes to a bulk-loaded value and H2 does not. */
  @Nullable Object stored(@Nullable Object value) {
    if (!(value instanceof String text)) {
      return value;
    }
    if (TransactSqlBatch.matches("(var)?char|text", name)) {
      Charset charset =
          Charset.forName(
              Map.of(65001, "UTF-8", 932, "windows-31j", 1252, "windows-1252")
                  .get(codePage(collation)));
      return new String(text.getBytes(charset), charset);
    }
    if (TransactSqlBatch.matches("(small)?datetime", name)) {
      LocalDateTime moment = LocalDateTime.parse(text);
      long ticks = Math.round(moment.getLong(ChronoField.NANO_OF_SECOND) * 300 / 1e9);
      return name.equals("datetime")
          ? moment.withNano(0).plusNanos(Math.round(ticks * 10 / 3.0) * 1_000_000)
          : moment.plusSeconds(30).withSecond(0).withNano(0);
    }
    return value;
  }

  void describe(TdsReply reply) {
    switch (name) {
      case "bit" -> reply.bytes(0x68, 1);
      case "tinyint", "smallint", "int", "bigint" -> reply.bytes(0x26, width());
      case "real", "float" -> reply.bytes(0x6d, width());
      case "decimal", "numeric" -> reply.bytes(0x6a, 17, size, scale);
      case "money", "smallmoney" -> reply.bytes(0x6e, bytes());
      case "uniqueidentifier" -> reply.bytes(0x24, 16);
      case "date" -> reply.bytes(0x28);
      case "time" -> reply.bytes(0x29, scale);
      case "datetime2" -> reply.bytes(0x2a, scale);
      case "datetimeoffset" -> reply.bytes(0x2b, scale);
      case "datetime", "smalldatetime" -> reply.bytes(0x6f, scale == 3 ? 8 : 4);
      case "xml" -> reply.bytes(0xf1, 0);
      case "char", "varchar", "text" -> reply.bytes(0xa7).number(size, 2).bytes(TdsReply.COLLATION);
      case "nchar", "nvarchar", "ntext" ->
          reply.bytes(0xe7).number(bytes(), 2).bytes(TdsReply.COLLATION);
      default -> reply.bytes(0xa5).number(size, 2);
    }
  }

  @Nullable Object read(ResultSet row, int column) throws SQLException {
    return switch (name) {
      case "date" -> row.getObject(column, LocalDate.class);
      case "time" -> row.getObject(column, LocalTime.class);
      case "datetime2" -> row.getObject(column, LocalDateTime.class);
      default -> row.getObject(column);
    };
  }

  /** For the types that {@link #of} gives. */
  void write(@Nullable Object value, TdsReply reply) {
    int lengthBytes = !TransactSqlBatch.matches("nvarchar|varbinary", name) ? 1 : size < 0 ? 8 : 2;
    if (value == null) {
      reply.number(lengthBytes == 1 ? 0 : -1, lengthBytes);
      return;
    }
    TdsReply cell = new TdsReply(false);
    encode(value, cell);
    reply
        .number(cell.size(), lengthBytes)
        .number(cell.size(), lengthBytes == 8 && cell.size() > 0 ? 4 : 0)
        .writeBytes(cell.toByteArray());
    reply.number(0, lengthBytes == 8 ? 4 : 0);
  }

  private void encode(Object value, TdsReply cell) {
    if (value instanceof Boolean yes) {
      cell.bytes(yes ? 1 : 0);
    } else if (value instanceof BigDecimal number) {
      BigInteger digits = number.setScale(scale).unscaledValue().abs();
      cell.bytes(number.signum() < 0 ? 0 : 1)
          .number(digits.longValue(), 8)
          .number(digits.shiftRight(64).longValue(), 8);
    } else if (value instanceof Float number) {
      cell.number(Float.floatToRawIntBits(number), 4);
    } else if (value instanceof Double number) {
      cell.number(Double.doubleToRawLongBits(number), 8);
    } else if (value instanceof Number number) {
      cell.number(number.longValue(), width());
    } else if (value instanceof UUID id) {
      long high = id.getMostSignificantBits();
      cell.number(high >> 32, 4)
          .number(high >> 16, 2)
          .number(high, 2)
          .number(Long.reverseBytes(id.getLeastSignificantBits()), 8);
    } else if (value instanceof LocalDate day) {
      cell.number(day.toEpochDay() - FIRST_DAY.toEpochDay(), 3);
    } else if (value instanceof LocalTime time) {
      cell.number(
          time.toNanoOfDay() / (long) Math.pow(10, 9 - scale), scale <= 2 ? 3 : scale <= 4 ? 4 : 5);
    } else if (value instanceof LocalDateTime moment) {
      encode(moment.toLocalTime(), cell);
      encode(moment.toLocalDate(), cell);
    } else if (value instanceof OffsetDateTime moment) {
      encode(moment.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime(), cell);
      cell.number(moment.getOffset().getTotalSeconds() / 60, 2);
    } else {
      cell.writeBytes(value instanceof String text ? BuiltinFunctions.units(text) : (byte[]) value);
    }
  }

  private int width() {
    return switch (name) {
      case "tinyint" -> 1;
      case "smallint" -> 2;
      case "int", "real" -> 4;
      default -> 8;
    };
  }
}
