package io.rowferry.cdc.log;

import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogPosition;
import org.apache.kafka.connect.source.SourceRecord;

/** What a reading of the log comes to, in the log's order. */
public sealed interface Event {
  /** A record of Debezium's, for a table's topic or for that of schema changes. */
  record Envelope(SourceRecord record) implements Event {}

  /** An entry for the ordered topic, other than a commit. */
  record Logged(LogEntry entry) implements Event {}

  /** A change that Debezium could not put into an envelope, or not exactly. */
  record Unspelt(LogEntry.Row row, String cause) implements Event {}

  /** Something that the topics do not show as it was, for the stream's status. */
  record Warning(String text) implements Event {}

  /** A record of Debezium's history of the schema, which it needs again at each start. */
  record Learnt(String history) implements Event {}

  /** No transaction is open, and reading can go on from here. */
  record Boundary(LogPosition position, long millis) implements Event {}
}
