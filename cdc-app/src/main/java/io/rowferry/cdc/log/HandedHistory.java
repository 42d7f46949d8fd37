package io.rowferry.cdc.log;

import static java.util.Objects.requireNonNull;

import io.debezium.config.Configuration;
import io.debezium.document.Document;
import io.debezium.document.DocumentReader;
import io.debezium.document.DocumentWriter;
import io.debezium.relational.history.AbstractSchemaHistory;
import io.debezium.relational.history.HistoryRecord;
import io.debezium.relational.history.HistoryRecordComparator;
import io.debezium.relational.history.SchemaHistoryListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's history of the schema, which the bridge stores in the same transaction as its offset.
 */
public final class HandedHistory extends AbstractSchemaHistory {
  /** What was committed with an inline tap's offset is all before that offset. */
  private static final HistoryRecordComparator ALL =
      new HistoryRecordComparator() {
        @Override
        protected boolean isPositionAtOrBefore(Document recorded, Document wanted) {
          return true;
        }
      };

  private @Nullable Feed feed;

  @Override
  public void configure(
      Configuration config,
      HistoryRecordComparator comparator,
      SchemaHistoryListener listener,
      boolean catalogFirst) {
    feed = Feed.of(config::getString);
    super.configure(config, feed.tap.isInline() ? ALL : comparator, listener, catalogFirst);
  }

  @Override
  protected void storeRecord(HistoryRecord record) {
    try {
      requireNonNull(feed).outlet.learn(DocumentWriter.defaultWriter().write(record.document()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected void recoverRecords(Consumer<HistoryRecord> records) {
    try {
      for (String text : requireNonNull(feed).history) {
        records.accept(new HistoryRecord(DocumentReader.defaultReader().read(text)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean exists() {
    return !requireNonNull(feed).history.isEmpty();
  }

  @Override
  public boolean storageExists() {
    return true;
  }
}
