package io.rowferry.cdc.debezium;

import static java.util.Objects.requireNonNull;

import io.debezium.config.Configuration;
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

/** Debezium's history of the schema, which the caller stores together with its offset. */
public final class StoredSchemaHistory extends AbstractSchemaHistory {
  private @Nullable EmbeddedEngine engine;

  @Override
  public void configure(
      Configuration config,
      HistoryRecordComparator comparator,
      SchemaHistoryListener listener,
      boolean catalogFirst) {
    engine = EmbeddedEngine.of(config::getString);
    super.configure(config, comparator, listener, catalogFirst);
  }

  @Override
  protected void storeRecord(HistoryRecord record) {
    try {
      requireNonNull(engine)
          .newHistory
          .add(DocumentWriter.defaultWriter().write(record.document()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected void recoverRecords(Consumer<HistoryRecord> records) {
    try {
      for (String text : requireNonNull(engine).storedHistory) {
        records.accept(new HistoryRecord(DocumentReader.defaultReader().read(text)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean exists() {
    return !requireNonNull(engine).storedHistory.isEmpty();
  }

  @Override
  public boolean storageExists() {
    return true;
  }
}
