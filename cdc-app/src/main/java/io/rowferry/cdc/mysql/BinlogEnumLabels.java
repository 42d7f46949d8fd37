package io.rowferry.cdc.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.debezium.relational.Column;
import io.rowferry.activities.ledger.LedgerText;
import java.util.List;

/**
 * Compares the labels of an ENUM or a SET between the log and the catalog. The log has a label's
 * number, which means another label once the catalog is ahead of it.
 */
final class BinlogEnumLabels {
  private BinlogEnumLabels() {}

  /** Empty for a column without labels. */
  static String digest(Column column) {
    return digest(
        requireNonNullElse(column.enumValues(), List.<String>of()).stream()
            .map(written -> written.replaceAll("\\\\.", ""))
            .toList());
  }

  /** Of the letters and digits, which Debezium writes as the catalog does. */
  static String digest(List<String> labels) {
    return labels.isEmpty()
        ? ""
        : LedgerText.digest(
            labels.stream()
                .map(label -> label.replaceAll("[^\\p{L}\\p{N}]|[^\\x00-\\uffff]", ""))
                .collect(joining(",")));
  }
}
