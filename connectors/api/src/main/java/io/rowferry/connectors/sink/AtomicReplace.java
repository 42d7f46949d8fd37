package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/** For a sink that has {@link Staging} but no {@link Transactions}. */
public interface AtomicReplace extends Capability {
  /** Replaces all the target's rows with the staged rows, in one step for its readers. */
  void replace(TableName target, TableName staging, List<Column> columns);

  /** Says that a new staging table will replace its target, so that the sink can work ahead. */
  default void expectReplace(TableName staging) {}
}
