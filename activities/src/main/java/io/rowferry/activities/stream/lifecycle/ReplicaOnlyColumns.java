package io.rowferry.activities.stream.lifecycle;

import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.schema.FollowedSchema;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Set;

/** Protects the columns that only the replica has from what would reset them. */
record ReplicaOnlyColumns(StreamContext context, CheckFindings findings) {
  /** An update keeps such columns, except where it must write the whole row. */
  void checkUpdates(CapturedTable source, Table replica) {
    String own = String.join(", ", names(source, replica));
    if (own.isEmpty()) {
      return;
    }
    if (!context.log().hasFixedColumns()) {
      findings.problem(
          "No document of "
              + source.table().name()
              + " has a field for these columns of the replica, so each change would set them to NULL: "
              + own
              + ".",
          "Drop them, and keep values that are not the source's in another table. With schemaChanges.apply, a new field gets its column when it appears.");
    } else if (source.key().isEmpty()) {
      findings.problem(
          source.table().name()
              + " has no key, so an update would reset the columns that only the replica has: "
              + own
              + ".",
          "Give the source's table a primary key, or drop those columns from the replica.");
    }
  }

  /** A load replaces whole rows. */
  void checkLoad(SinkSession sink, CapturedTable source, TableName table) {
    if (context.replica().replace()
        || !sink.get(SinkTables.class).exists(table)
        || sink.get(SinkTables.class).isEmpty(table)) {
      return;
    }
    // A field that the last load brought is the source's, even if no document has it any more.
    Set<String> fields = new ReplicaLedger(sink, context.stream().name()).loadedFields(table);
    List<String> filled =
        names(source, sink.catalog().describe(table)).stream()
            .filter(column -> !fields.contains(column))
            .filter(column -> sink.get(SinkTables.class).hasValues(table, column))
            .toList();
    findings.unless(
        filled.isEmpty(),
        "The replica's "
            + table
            + " must be loaded again, which would lose the values of the columns that only it has: "
            + String.join(", ", filled)
            + ".",
        context.isMigration()
            ? "Save those values. Then set them to NULL, or drop the columns, and run the migration again."
            : "Save those values. Then set replica.replace to true, or drop the columns, and start the stream again.");
  }

  private List<String> names(CapturedTable source, Table replica) {
    if (replica.columns().contains(Column.REST)) {
      return List.of();
    }
    List<String> own =
        replica.columns().stream()
            .filter(column -> !column.generated())
            .map(Column::name)
            .filter(
                name ->
                    source.table().column(name).isEmpty() && !replica.primaryKey().contains(name))
            .toList();
    if (context.isMigration() && !own.isEmpty()) {
      List<String> renamed =
          new FollowedSchema(context)
              .names().stream()
                  .filter(table -> table.source().equals(source.table().name()))
                  .flatMap(table -> table.renamedColumns().values().stream())
                  .toList();
      // A column that the source has dropped goes when the new rows come.
      List<String> migrated = new FollowedSchema(context).columnsOf(replica.name());
      return own.stream()
          .filter(name -> !renamed.contains(name) && !migrated.contains(name))
          .toList();
    }
    SourceLog log = context.log();
    return log.hasFixedColumns() ? own : log.absentFields(source.table().name(), own);
  }
}
