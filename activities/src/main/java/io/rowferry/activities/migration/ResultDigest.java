package io.rowferry.activities.migration;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowferry.activities.digest.HashBuckets;
import io.rowferry.activities.digest.RowHasher;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.expression.Variation;
import io.rowferry.connectors.migration.ResultCheck.ResultColumn;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Sums the hashes of some columns of two results, with the canonical forms that verification uses.
 */
final class ResultDigest {
  /** How many significant digits of an inexact number are kept when its last ones may differ. */
  static final int DIGITS = 12;

  private final List<ResultColumn> all;
  private final List<Integer> columns;
  private final Set<Variation.Extent> tolerated;
  private final RowHasher hasher;
  private final RowBatch row;
  private final HashBuckets source = new HashBuckets(0);
  private final HashBuckets target = new HashBuckets(0);

  /**
   * Creates a digest of the given columns.
   *
   * @param padded whether either engine pads a column's texts with spaces
   * @param tolerated the variations whose effects are left out of the hashes
   */
  ResultDigest(
      List<ResultColumn> all,
      List<Integer> columns,
      IntPredicate padded,
      Set<Variation.Extent> tolerated) {
    this.all = all;
    this.columns = columns;
    this.tolerated = tolerated;
    hasher =
        new RowHasher(
            columns.stream()
                .map(column -> Column.neutral("", type(all.get(column), padded.test(column)), true))
                .toList(),
            List.of());
    row = new RowBatch(Math.max(1, columns.size()), 1);
  }

  void addSourceRow(RowBatch batch, int at) {
    add(batch, at, source);
  }

  void addTargetRow(RowBatch batch, int at) {
    add(batch, at, target);
  }

  boolean matches() {
    HashBuckets balance = new HashBuckets(0);
    balance.add(source, 1);
    balance.add(target, -1);
    return balance.isBalanced();
  }

  private void add(RowBatch batch, int at, HashBuckets sum) {
    row.clear();
    for (int column : columns) {
      ResultColumn compared = all.get(column);
      if (batch.isNull(at, column)) {
        row.addNull();
      } else if (compared.kind() == Kind.FLOAT
          || tolerated.contains(compared.variation().extent())) {
        row.addText(normalized(requireNonNull(batch.text(at, column)), compared));
      } else {
        row.add(batch.data(), batch.start(at, column), batch.length(at, column));
      }
    }
    hasher.hash(row, 0, RowHasher.NONE_REFUSED);
    hasher.addTo(sum);
  }

  private String normalized(String value, ResultColumn column) {
    if (column.kind() == Kind.FLOAT && value.matches("-0(\\.0*)?")) {
      return "0";
    }
    return switch (tolerated.contains(column.variation().extent())
        ? column.variation().extent()
        : Variation.Extent.NONE) {
      case NONE, ANY -> value;
      case LAST_DIGITS ->
          value.matches("-?[\\d.]+([eE][-+]?\\d+)?")
              ? new BigDecimal(value).round(new MathContext(DIGITS)).toPlainString()
              : value;
      case LETTER_CASE -> value.toLowerCase(Locale.ROOT);
      case LIST_ORDER ->
          Stream.of(value.split(Pattern.quote(column.variation().separator()), -1))
              .sorted()
              .collect(joining(column.variation().separator()));
    };
  }

  /**
   * A loose type also accepts the formats in which a store without strict types keeps its values.
   */
  private static ValueType type(ResultColumn column, boolean padded) {
    return switch (column.kind()) {
      case BOOLEAN, DATE, TIME, TIMESTAMP, INSTANT, UUID ->
          ValueType.precise(column.kind(), 9).with(Trait.LOOSE);
      case FLOAT -> ValueType.precise(Kind.FLOAT, column.single() ? 32 : 64);
      case TEXT -> padded ? ValueType.of(Kind.TEXT).with(Trait.PADDED) : ValueType.of(Kind.TEXT);
      case JSON -> ValueType.of(Kind.JSON).with(Trait.NORMALIZED);
      case INTEGER, DECIMAL, BINARY, BITS, OTHER -> ValueType.of(column.kind());
    };
  }
}
