package io.rowferry.activities.plan;

import io.rowferry.activities.match.SourceSide;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.value.Mapping;
import io.rowferry.connectors.sink.Designer;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Table;
import io.rowferry.workflows.job.Mode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The sink table that a job will find or make, and how the source's columns reach it.
 *
 * @param table as it will be once it is prepared
 * @param design how it is created; null if it exists
 * @param newKeys the foreign keys that a created table gets
 */
record SinkSide(
    SourceSide source,
    Table table,
    Mapping mapping,
    Designer.@Nullable Design design,
    Map<String, List<String>> additions,
    List<ForeignKey> newKeys) {

  TableJob job() {
    return source.job();
  }

  SinkSide withMode(Mode mode) {
    return new SinkSide(
        new SourceSide(job().withMode(mode), source.base(), source.shape(), source.columns()),
        table,
        mapping,
        design,
        additions,
        newKeys);
  }
}
