package io.rowferry.connectors.change;

import io.rowferry.connectors.Capability;

/** The capability of a connector whose store has a log of its changes. */
public interface ChangeCapture extends Capability {
  SourceLog log(LogContext context);
}
