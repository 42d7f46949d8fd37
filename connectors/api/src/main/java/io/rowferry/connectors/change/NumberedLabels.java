package io.rowferry.connectors.change;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.BitSet;
import java.util.List;

/**
 * The labels of an ENUM or a SET, in a log that has only their numbers. A number may mean another
 * label once the catalog is ahead of the log, so digests of the two lists are compared.
 */
public final class NumberedLabels {
  private NumberedLabels() {}

  /** The value that a logged number stands for. */
  public static String text(ValueType type, long number) {
    if (type.has(Trait.LABEL_SET)) {
      return BitSet.valueOf(new long[] {number}).stream()
          .mapToObj(type.labels()::get)
          .collect(joining(","));
    }
    return number == 0 ? "" : type.labels().get((int) number - 1);
  }

  /** For labels as a statement writes them, with quotes and escapes. */
  public static String digestOfLiterals(List<String> literals) {
    return digest(literals.stream().map(literal -> literal.replaceAll("\\\\.", "")).toList());
  }

  /**
   * Only letters and digits count, because statements and the catalog write other characters
   * differently. Empty for a column without labels.
   */
  public static String digest(List<String> labels) {
    return labels.isEmpty()
        ? ""
        : ShortDigest.of(
            labels.stream()
                .map(label -> label.replaceAll("[^\\p{L}\\p{N}]|[^\\x00-\\uffff]", ""))
                .collect(joining(",")));
  }
}
