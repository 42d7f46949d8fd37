package io.rowferry.connectors.oracle.log;

import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Refuses the tables whose changes LogMiner or Debezium would skip without an error. */
final class OracleTableChecks {
  private static final int LONGEST_NAME = 30;

  /** XMLTYPE needs Oracle's XML libraries, which Rowferry does not ship. */
  private static final Pattern CAPTURED_TYPES =
      Pattern.compile(
          "(?i)(N?CHAR|N?VARCHAR2|NUMBER|FLOAT|BINARY_FLOAT|BINARY_DOUBLE|DATE|TIMESTAMP|INTERVAL|RAW|N?CLOB|BLOB)([ (].*)?");

  private OracleTableChecks() {}

  static void check(Table table, CheckFindings findings) {
    Stream.concat(Stream.of(table.name().name()), Column.names(table.columns()).stream())
        .filter(name -> name.length() > LONGEST_NAME)
        .forEach(
            name ->
                findings.problem(
                    "LogMiner ignores %s, because the name %s has more than %d characters."
                        .formatted(table.name(), name, LONGEST_NAME),
                    "Shorten the name, or leave the table out with source.exclude."));
    table.columns().stream()
        .filter(column -> !CAPTURED_TYPES.matcher(column.nativeType()).matches())
        .forEach(
            column ->
                findings.problem(
                    "The changes of %s cannot be captured, because its column %s is %s."
                        .formatted(table.name(), column.name(), column.nativeType()),
                    "Change its type, or leave the table out with source.exclude."));
  }
}
