package io.rowferry.activities.stream;

import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * The tables that a stream captures.
 *
 * @param generation identifies the transport's storage, and changes when the stream starts over
 * @param run the workflow run for which the stream's patterns were last matched
 */
public record CapturedTables(String generation, String run, List<Entry> tables) {

  /**
   * One captured table.
   *
   * @param since changes after any period in which the table was not captured
   */
  public record Entry(TableName table, String since) {}

  public List<TableName> names() {
    return tables.stream().map(Entry::table).toList();
  }
}
