package io.rowferry.connectors.change;

import io.rowferry.connectors.table.TableName;
import java.util.List;

/** What a {@link LogReader} delivers, in the log's order. */
public sealed interface LogEvent {
  /** The start of a transaction, or a change. Never a commit: a {@link Boundary} marks that. */
  record Entry(LogEntry entry) implements LogEvent {}

  /** No transaction is open, and reading can resume from this position. */
  record Boundary(LogPosition position, long millis) implements LogEvent {}

  /**
   * A record of the schema's history. Store it together with the next {@link Boundary}, and give
   * all the stored records back in {@link LogStart#history}.
   */
  record History(String record) implements LogEvent {}

  /** A warning for the stream's status. */
  record Warning(String text) implements LogEvent {}

  /**
   * An event as the store's driver delivered it, from which Debezium makes envelopes. It follows
   * the entries that it caused. A replica ignores it.
   *
   * @param position where the event is in the log, if the event itself does not say
   * @param rows the changed rows in the event
   */
  record Raw(Object event, long position, List<LogEntry.Row> rows) implements LogEvent {
    public Raw(Object event) {
      this(event, 0, List.of());
    }
  }

  /**
   * A statement has changed rows, and the log does not have those rows. Only a stream without a
   * replica gets this event. A replica gets an entry that makes it load the table again.
   *
   * @param statement its words in their simplest form, as a whitelist matches them
   * @param cause a sentence that says what happened
   */
  record UnloggedChange(TableName table, List<String> statement, String cause) implements LogEvent {
    public static UnloggedChange recreated(TableName table) {
      return new UnloggedChange(
          table,
          List.of("DROP", "TABLE", table.name()),
          table + " was dropped and created again, so its old rows are gone.");
    }
  }
}
