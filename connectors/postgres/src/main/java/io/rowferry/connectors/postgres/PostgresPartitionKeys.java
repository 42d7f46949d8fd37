package io.rowferry.connectors.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.schema.SchemaForeignKey;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.schema.SchemaTableBuilder;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads the foreign keys that partitions have by themselves, for a target in which a partitioned
 * table is one table. Equal keys become one, which holds for the rows of their partitions.
 */
record PostgresPartitionKeys(SqlConnection connection) {
  private static final String OF_ROOTS =
      " AND c.relispartition AND pg_partition_root(c.oid)::oid = ANY (?::text::oid[])";

  private static final String PARTITIONS =
      """
      SELECT n.nspname, c.relname, pg_partition_root(c.oid)::oid::int8, pg_get_partition_constraintdef(c.oid),
        ARRAY(SELECT relid::oid::text FROM pg_partition_tree(c.oid) WHERE isleaf),
        (SELECT count(*) FROM pg_partition_tree(pg_partition_root(c.oid)) WHERE isleaf)
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE c.oid IN (SELECT conrelid FROM pg_constraint WHERE contype = 'f' AND conparentid = 0)"""
          + OF_ROOTS;

  /** {@code leaves} are the partitions that hold its rows, of {@code allLeaves} in its table. */
  private record Partition(
      TableName name, long root, String condition, List<String> leaves, long allLeaves) {}

  /** Adds the keys to the tables, which are given by their oids. */
  void addTo(Map<Long, SchemaTableBuilder> tables, String oids) {
    Map<TableName, Partition> partitions = new HashMap<>();
    connection
        .query(
            PARTITIONS,
            row ->
                new Partition(
                    new TableName(row.getString(1), row.getString(2)),
                    row.getLong(3),
                    requireNonNullElse(row.getString(4), "true"),
                    PostgresCatalog.texts(row, 5),
                    row.getLong(6)),
            oids)
        .forEach(partition -> partitions.put(partition.name(), partition));
    Map<List<Object>, List<ForeignKey>> equal = new LinkedHashMap<>();
    for (ForeignKey key : new PostgresCatalog(connection).foreignKeys(OF_ROOTS, oids)) {
      Partition partition = partitions.get(key.table());
      if (partition != null) {
        equal
            .computeIfAbsent(
                List.of(
                    partition.root(),
                    key.columns(),
                    key.parent(),
                    key.parentColumns(),
                    key.actions(),
                    key.options()),
                first -> new ArrayList<>())
            .add(key);
      }
    }
    Map<String, Integer> uses = new HashMap<>();
    for (List<ForeignKey> keys : equal.values()) {
      List<Partition> having =
          keys.stream().map(key -> requireNonNull(partitions.get(key.table()))).distinct().toList();
      SchemaTableBuilder table = requireNonNull(tables.get(having.get(0).root()));
      ForeignKey first = keys.get(0);
      String name = table.name().name() + "_" + String.join("_", first.columns()) + "_part_fkey";
      int use = uses.merge(table.name().schema() + "." + name, 1, Integer::sum);
      boolean everywhere =
          having.stream().flatMap(one -> one.leaves().stream()).collect(toSet()).size()
              == having.get(0).allLeaves();
      table.foreignKey(
          new SchemaForeignKey(
              new ForeignKey(
                  use == 1 ? name : name + use,
                  table.name(),
                  first.columns(),
                  first.parent(),
                  first.parentColumns(),
                  first.actions(),
                  first.options()),
              SchemaForeignKey.Timing.in(first.options()),
              everywhere
                  ? null
                  : table.condition(
                      having.stream()
                          .map(partition -> "(" + partition.condition() + ")")
                          .collect(joining(" OR "))),
              keys));
    }
  }
}
