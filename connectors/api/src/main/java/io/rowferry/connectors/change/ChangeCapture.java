package io.rowferry.connectors.change;

/** Implemented by the connector of a store whose changes can be read from a log. */
public interface ChangeCapture {
  SourceLog log(LogContext context);
}
