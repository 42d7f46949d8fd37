package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Builds literals that have the column's own type and collation, so that a comparison sorts
 * correctly and can use an index.
 */
final class SqlServerLiterals {
  private static final Pattern DATE_TIME =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d:\\d\\d)(?:\\.(\\d+))?)?");
  private static final String FIRST_DATETIME = "1753-01-01";

  private SqlServerLiterals() {}

  /** Returns a SQL expression that formats the column's value as a literal. */
  static String literalExpression(Column column, String name) {
    String type = column.nativeType();
    return switch (column.type().kind()) {
      // Money is printed with only two decimal places, unless style 2 requests all four.
      case DECIMAL -> "CONVERT(varchar(50), " + name + (type.endsWith("money") ? ", 2)" : ")");
      case BINARY -> hex(name);
      case UUID ->
          around("CAST(''", "CONVERT(varchar(36), " + name + ")", "'' AS uniqueidentifier)");
      case DATE, TIMESTAMP, INSTANT ->
          around("CONVERT(" + type + ", ''", SqlServerCells.dateTimeText(name), "'', 121)");
      case TEXT -> text(type, name);
      case BOOLEAN, INTEGER, FLOAT, BITS, TIME, JSON, OTHER -> "CONVERT(varchar(50), " + name + ")";
    };
  }

  /**
   * Returns the literal for a date or time watermark. A {@code datetime} counts in 1/300 seconds,
   * so its .997 is slightly less than .997 in any other type. The value is therefore rounded down
   * to one that {@code datetime} can hold.
   */
  static Optional<String> dateTime(Column column, String value) {
    Matcher parts = DATE_TIME.matcher(value);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String seconds = parts.group(1) + " " + requireNonNullElse(parts.group(2), "00:00:00");
    String fraction =
        (requireNonNullElse(parts.group(3), "") + "0000000")
            .substring(0, SqlServerTypes.MAX_FRACTION_DIGITS);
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
   * Uses hexadecimal, because a quoted literal loses a backslash before a line break. For a {@code
   * varchar} column the literal is cast back to that type. Against Unicode, the column would be
   * converted row by row, and under a SQL collation it would sort differently.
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
