package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Literals that compare with a column in its own type, order and collation, so that an index
 * serves.
 */
final class SqlServerLiterals {
  private static final Pattern MOMENT =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d:\\d\\d)(?:\\.(\\d+))?)?");
  private static final String FIRST_DATETIME = "1753-01-01";

  private SqlServerLiterals() {}

  /** An expression whose value is the literal for the column's. */
  static String spelling(Column column, String name) {
    String type = column.nativeType();
    return switch (column.type().kind()) {
      // Money is printed with two decimals unless a style asks for four.
      case DECIMAL -> "CONVERT(varchar(50), " + name + (type.endsWith("money") ? ", 2)" : ")");
      case BINARY -> hex(name);
      case UUID ->
          around("CAST(''", "CONVERT(varchar(36), " + name + ")", "'' AS uniqueidentifier)");
      case DATE, TIMESTAMP, INSTANT ->
          around("CONVERT(" + type + ", ''", SqlServerCells.printed(name), "'', 121)");
      case TEXT -> text(type, name);
      case BOOLEAN, INTEGER, FLOAT, BITS, TIME, JSON, OTHER -> "CONVERT(varchar(50), " + name + ")";
    };
  }

  /**
   * A watermark's value. A {@code datetime} counts 300ths of a second, so its .997 is less than any
   * other type's: the value is taken down to one of its own.
   */
  static Optional<String> moment(Column column, String value) {
    Matcher parts = MOMENT.matcher(value);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String seconds = parts.group(1) + " " + requireNonNullElse(parts.group(2), "00:00:00");
    String fraction =
        (requireNonNullElse(parts.group(3), "") + "0000000").substring(0, SqlServerTypes.FINEST);
    if (column.nativeType().equals("datetime") && seconds.compareTo(FIRST_DATETIME) > 0) {
      char last = fraction.charAt(2);
      return Optional.of(
          "CONVERT(datetime, '"
              + seconds
              + "."
              + fraction.substring(0, 2)
              + (last >= '7' ? 7 : last >= '3' ? 3 : 0)
              + "', 121)");
    }
    return Optional.of(
        column.type().kind() == Kind.INSTANT
            ? "CONVERT(datetimeoffset(7), '" + seconds + "." + fraction + " +00:00', 121)"
            : "CONVERT(datetime2(7), '" + seconds + "." + fraction + "', 121)");
  }

  /**
   * In hexadecimal, since quotes lose a backslash before a line break. Against Unicode, a {@code
   * varchar} would be converted row by row, and under a SQL collation sorted otherwise.
   */
  private static String text(String type, String name) {
    String units = hex(SqlServerCells.shortUtf16(name));
    return type.startsWith("n")
        ? around("CAST(", units, " AS nvarchar(4000))")
        : around(
            "CAST(CAST(",
            units,
            " AS nvarchar(4000))"
                + type.substring(type.indexOf(" COLLATE "))
                + " AS varchar(8000))");
  }

  private static String hex(String bytes) {
    return "CONVERT(varchar(max), " + bytes + ", 1)";
  }

  private static String around(String before, String expression, String after) {
    return "CONCAT('" + before + "', " + expression + ", '" + after + "')";
  }
}
