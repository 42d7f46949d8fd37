package io.rowferry.activities.stream;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * The tables that a stream captures. This is a stored record.
 *
 * @param generation identifies the transport's storage, and changes when the stream starts over
 * @param run the workflow run for which the stream's patterns were last matched
 */
public record CapturedTables(
    int format, @JsonProperty("life") String generation, String run, List<Entry> tables) {
  public static final int FORMAT = 1;

  /**
   * One captured table.
   *
   * @param since changes after any period in which the table was not captured
   */
  public record Entry(TableName table, String since) {}

  public static CapturedTables parse(String json) {
    return ChangeJson.read(json, FORMAT, CapturedTables.class);
  }

  public List<TableName> names() {
    return tables.stream().map(Entry::table).toList();
  }
}
