package io.rowferry.connectors.migration;

import io.rowferry.connectors.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Two queries that must return the same rows, in any order, before an object is accepted. The
 * source's query reads the snapshot that the load has read.
 *
 * @param fallback statements that run on the target if the rows differ, such as one that turns a
 *     generated column into a plain one
 * @param reload a target table whose rows are made equal to the source's again after the fallback
 */
public record ResultCheck(
    String sourceQuery, String targetQuery, List<String> fallback, @Nullable TableName reload) {
  public ResultCheck(String sourceQuery, String targetQuery) {
    this(sourceQuery, targetQuery, List.of(), null);
  }
}
