package io.rowferry.connectors.table;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A foreign key.
 *
 * @param actions ON UPDATE and ON DELETE in standard SQL, with a leading blank, or empty
 * @param options clauses that only the same engine understands, with a leading blank, or empty
 */
public record ForeignKey(
    String name,
    TableName table,
    List<String> columns,
    TableName parent,
    List<String> parentColumns,
    String actions,
    String options) {

  /** Assembles keys from a catalog query that returns one row for each key column. */
  public static List<ForeignKey> joined(List<ForeignKey> parts) {
    Map<List<Object>, ForeignKey> keys = new LinkedHashMap<>();
    parts.forEach(part -> keys.merge(List.of(part.table(), part.name()), part, ForeignKey::plus));
    return List.copyOf(keys.values());
  }

  /** Returns this key with the other key's columns appended. */
  public ForeignKey plus(ForeignKey more) {
    return new ForeignKey(
        name,
        table,
        Stream.concat(columns.stream(), more.columns.stream()).toList(),
        parent,
        Stream.concat(parentColumns.stream(), more.parentColumns.stream()).toList(),
        actions,
        options);
  }

  /** Formats the two rules as {@code actions}. */
  public static String actions(String onUpdate, String onDelete) {
    return (onUpdate.equals("NO ACTION") ? "" : " ON UPDATE " + onUpdate)
        + (onDelete.equals("NO ACTION") ? "" : " ON DELETE " + onDelete);
  }
}
