package io.rowferry.activities.plan;

import io.rowferry.activities.match.ResolvedSource;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.job.Mode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The sink table that a job will use or create, and how the source's columns map to it.
 *
 * @param table its definition once it is prepared
 * @param ddl how it is created; null if it exists
 * @param newKeys the foreign keys that a created table gets
 */
record ResolvedSink(
    ResolvedSource source,
    Table table,
    RowMapping mapping,
    DdlGenerator.@Nullable TableDdl ddl,
    Map<String, List<String>> additions,
    List<ForeignKey> newKeys) {

  TableJob job() {
    return source.job();
  }

  ResolvedSink withMode(Mode mode) {
    return new ResolvedSink(
        new ResolvedSource(job().withMode(mode), source.base(), source.shape(), source.columns()),
        table,
        mapping,
        ddl,
        additions,
        newKeys);
  }
}
