package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;

/** Runs the statements that the sink's {@link DdlGenerator} generates. */
public interface DdlExecutor extends Capability {
  void execute(String statement);
}
