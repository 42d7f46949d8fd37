package io.rowferry.workflows.job;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Settings of one table that override the job's. */
public record TableSpec(
    @Setting(help = "The source table. It is added to the job if no pattern selects it.")
        String source,
    @Setting(help = "The sink table.") @Nullable String sink,
    @Setting(help = "Replaces source.columns.") @Nullable String columns,
    @Setting(help = "Replaces source.where.") @Nullable String where,
    @Setting(help = "Replaces sink.where.") @Nullable String sinkWhere,
    @Setting(help = "Replaces source.splitColumn.") @Nullable String splitColumn,
    @Setting(help = "Replaces mode.") @Nullable Mode mode,
    @Setting(help = "Replaces chunkRows.") @Nullable Long chunkRows,
    @Setting(help = "Replaces keyColumns.") List<String> keyColumns,
    @Setting(help = "Replaces incremental.") @Nullable IncrementalSpec incremental,
    @Setting(help = "Applied after the job's transforms.") List<Transform> transforms) {

  public TableSpec {
    FieldChecks.required(source, "tables.source");
    FieldChecks.within(chunkRows, 1, Long.MAX_VALUE, "tables.chunkRows");
    FieldChecks.sinkFilter(sinkWhere, "tables.sinkWhere");
    keyColumns = FieldChecks.orEmpty(keyColumns);
    transforms = FieldChecks.orEmpty(transforms);
  }

  /** The short form: {@code source} or {@code source=sink}. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static TableSpec parse(String pair) {
    String[] names = pair.split("=", 2);
    String sink = names.length == 2 ? FieldChecks.blankToNull(names[1].strip()) : null;
    return new TableSpec(
        names[0].strip(), sink, null, null, null, null, null, null, List.of(), null, List.of());
  }
}
