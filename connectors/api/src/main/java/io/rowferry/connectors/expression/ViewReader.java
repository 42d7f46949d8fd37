package io.rowferry.connectors.expression;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Lists a source's views and reads their queries. */
public interface ViewReader extends Capability {
  /**
   * A view as the catalog has it.
   *
   * @param query empty if the account may not see it
   * @param differences sentences about properties of the view that a translation does not keep
   */
  record View(TableName name, List<String> columns, String query, List<String> differences) {}

  /** The views of all schemas that a job without table flags would cover. */
  List<View> views();

  /** {@code relations} finds a table or another view by the name that the query gives it. */
  Parsed<Query> read(View view, Function<TableName, Optional<Relation>> relations);
}
