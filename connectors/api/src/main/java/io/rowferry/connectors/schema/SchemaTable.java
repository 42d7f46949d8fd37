package io.rowferry.connectors.schema;

import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A source table with everything that belongs to it.
 *
 * @param differences sentences about properties of the table that no other engine gets
 * @param sourceText the source's own definition, if it has one as text
 */
public record SchemaTable(
    TableName name,
    List<SchemaColumn> columns,
    List<String> primaryKey,
    List<SchemaIndex> indexes,
    List<SchemaForeignKey> foreignKeys,
    List<SchemaCheck> checks,
    String comment,
    List<String> differences,
    String sourceText) {
  public Optional<SchemaColumn> column(String wanted) {
    return columns.stream().filter(column -> column.name().equals(wanted)).findFirst();
  }

  /** The table as expressions and views see it. */
  public Relation relation() {
    Stream<List<String>> unique =
        indexes.stream()
            .filter(SchemaIndex::isUniqueKey)
            .map(SchemaIndex::columns)
            .filter(
                key ->
                    key.stream().noneMatch(part -> column(part).orElseThrow().column().nullable()));
    return new Relation(
        name,
        columns.stream().map(SchemaColumn::typed).toList(),
        Stream.concat(Stream.of(primaryKey), unique).filter(key -> !key.isEmpty()).toList());
  }
}
