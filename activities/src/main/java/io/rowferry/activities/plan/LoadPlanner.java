package io.rowferry.activities.plan;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.Mode;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Decides where each table's chunks are written, and whether their bytes are copied undecoded. */
final class LoadPlanner {
  private static final int MAX_STEM_LENGTH = 20;

  private final Job job;
  private final String runId;
  private final SinkSession sink;
  private final boolean sharesWire;
  private final Optional<TableName> userStaging;

  LoadPlanner(
      Job job,
      String runId,
      SinkSession sink,
      boolean sharesWire,
      Optional<TableName> userStaging) {
    this.job = job;
    this.runId = runId;
    this.sink = sink;
    this.sharesWire = sharesWire;
    this.userStaging = userStaging;
  }

  TablePlan.Load rows(
      int number, ResolvedSink side, boolean shadow, RowMapping mapping, ChunkPlan chunks) {
    Mode mode = side.job().mode();
    if (mode == Mode.COMPLETE) {
      return load(
          mapping, side.job().sink(), TablePlan.Target.SINK_TABLE, side.table().storage(), chunks);
    }
    if (shadow) {
      TableName name = stagingName(side.job().sink(), String.valueOf(number));
      return load(
          mapping,
          new TableName(side.job().sink().schema(), name.name()),
          TablePlan.Target.TWIN,
          side.table().storage(),
          chunks);
    }
    if (userStaging.isEmpty()) {
      return load(
          mapping,
          stagingName(side.job().sink(), String.valueOf(number)),
          TablePlan.Target.OWN_STAGING,
          Table.Storage.UNLOGGED,
          chunks);
    }
    Table staging = sink.catalog().describe(userStaging.get());
    checkStaging(staging, mapping, side);
    boolean kept = job.sink().disableTruncate() && mode == Mode.INCREMENTAL;
    if (kept && (chunks.physical() || staging.storage() != Table.Storage.ORDINARY)) {
      throw StoreException.permanent(
          "This load may have to start over, which is not possible with a staging table "
              + "that may not be emptied.");
    }
    return load(
        mapping,
        staging.name(),
        kept ? TablePlan.Target.KEPT_STAGING : TablePlan.Target.USER_STAGING,
        staging.storage(),
        chunks);
  }

  TablePlan.Load keys(int number, ResolvedSink side, ChunkPlan chunks) {
    return load(
        side.mapping().keyOnly(),
        stagingName(side.job().sink(), number + "_keys"),
        TablePlan.Target.OWN_STAGING,
        Table.Storage.UNLOGGED,
        chunks);
  }

  private TablePlan.Load load(
      RowMapping mapping,
      TableName target,
      TablePlan.Target kind,
      Table.Storage storage,
      ChunkPlan chunks) {
    boolean passThrough =
        sharesWire
            && IntStream.range(0, mapping.targets().size())
                .allMatch(column -> passes(mapping, column, kind));
    return new TablePlan.Load(
        mapping, target, kind, storage, passThrough, chunks.chunks().size(), chunks.physical());
  }

  /**
   * Whether a column can be copied undecoded. Staging has no NOT NULL, so NULLs must be checked
   * earlier.
   */
  private static boolean passes(RowMapping mapping, int column, TablePlan.Target kind) {
    Column source = mapping.selection().columns().get(column);
    Column target = mapping.targets().get(column);
    return mapping.keepsValues(column)
        && source.wireType() != null
        && source.wireType().equals(target.wireType())
        && (kind == TablePlan.Target.SINK_TABLE
            || kind == TablePlan.Target.TWIN
            || target.nullable()
            || !source.nullable());
  }

  /** A staging column of another type could change a value that was checked for the sink's type. */
  private static void checkStaging(Table staging, RowMapping mapping, ResolvedSink side) {
    if (staging.name().equals(side.job().sink())
        || staging.storage() == Table.Storage.VIEW
        || staging.storage() == Table.Storage.NO_TRANSACTIONS) {
      throw StoreException.permanent(
          "The staging table must be another table than the sink's, with transactions.");
    }
    for (Column target : mapping.targets()) {
      if (staging
          .column(target.name())
          .filter(column -> column.nativeType().equalsIgnoreCase(target.nativeType()))
          .isEmpty()) {
        throw StoreException.permanent(
            "The staging table "
                + staging.name()
                + " needs a column "
                + target.name()
                + " of type "
                + target.nativeType()
                + ".");
      }
    }
  }

  /** Names a staging table. The name is short enough for every store. */
  TableName stagingName(TableName table, String suffix) {
    String stem =
        requireNonNullElse(job.sink().stagingTableAlias(), table.name())
            .replaceAll("\\W", "")
            .toLowerCase(Locale.ROOT);
    String schema =
        table.schema().isEmpty()
            ? ""
            : Optional.ofNullable(job.sink().stagingSchema())
                .map(sink.catalog()::newName)
                .orElse(table.schema());
    return new TableName(
        schema,
        "rowferry_stage_"
            + stem.substring(0, Math.min(stem.length(), MAX_STEM_LENGTH))
            + "_"
            + LedgerText.digest(runId).substring(0, 8)
            + "_"
            + suffix);
  }
}
