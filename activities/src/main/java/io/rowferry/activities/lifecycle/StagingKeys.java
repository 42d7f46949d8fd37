package io.rowferry.activities.lifecycle;

import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.publish.PostLoadBuilder;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.stream.Stream;

/**
 * Gives a staging table the unique keys of the table that it replaces. A duplicate key is then
 * refused while its chunk is copied, and the row can be rejected as in a direct load.
 */
final class StagingKeys {
  private StagingKeys() {}

  static void add(SinkSession sink, TablePlan plan) {
    Table table = sink.catalog().describe(plan.sink());
    RowMapping mapping = plan.rows().mapping();
    TableName staging = plan.rows().target();
    List<List<String>> keys =
        Stream.concat(
                Stream.of(table.primaryKey()),
                table.indexes().stream().filter(Index::unique).map(Index::columns))
            .filter(key -> !key.isEmpty() && mapping.targetNames().containsAll(key))
            .distinct()
            .toList();
    for (List<String> key : keys) {
      Index index = new Index(staging.name() + "_k" + keys.indexOf(key), key, true, null);
      Table keyed =
          new Table(
              staging,
              Table.Storage.ORDINARY,
              mapping.targets(),
              List.of(),
              List.of(index),
              List.of(),
              NativeParts.NONE);
      // If the store refuses the index, publishing finds the duplicate and keeps the old rows.
      new PostLoadBuilder(sink)
          .attempt(
              () ->
                  sink.ddlGenerator().indexes(keyed).forEach(sink.get(Constraints.class)::create));
    }
  }
}
