package io.rowferry.connectors.mongodb.log;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.model.changestream.ChangeStreamDocument;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.LogEvent;
import io.rowferry.connectors.change.LogOptions;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;

/** No server runs. */
class ChangeEventsTest {
  private static final TableName TABLE = new TableName("shop", "t");
  private final ChangeEvents events =
      new ChangeEvents(
          new LogOptions("s", "s", true, false, false, Map.of()), "shop", List.of(TABLE));

  @Test
  void anUpdateIsOneEntryWhetherOrNotItsDocumentStillExists() {
    RawBsonDocument document = RawBsonDocument.parse("{_id: 1, v: 'a'}");
    assertThat(
            new RawBsonDocument(row(events.of(update(), document)).after()[ChangeEvents.DOCUMENT]))
        .isEqualTo(document);
    assertThat(row(events.of(update(), null)).after()).isNull();
  }

  private static LogEntry.Row row(List<LogEvent> events) {
    assertThat(events)
        .hasSize(2)
        .startsWith(new LogEvent.Entry(new LogEntry.Begin("000000000000000700000001", 7000)));
    return (LogEntry.Row) ((LogEvent.Entry) events.get(1)).entry();
  }

  private static ChangeStreamDocument<RawBsonDocument> update() {
    return new ChangeStreamDocument<>(
        "update",
        new BsonDocument(),
        BsonDocument.parse("{db: 'shop', coll: 't'}"),
        null,
        null,
        null,
        null,
        BsonDocument.parse("{_id: 1}"),
        new BsonTimestamp(7, 1),
        null,
        null,
        null,
        null,
        null,
        null);
  }
}
