package io.rowferry.connectors.mongodb;

import com.mongodb.ConnectionString;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The parts of this connector that the change stream reader uses. */
public final class ChangedDocuments {
  private ChangedDocuments() {}

  /** Returns the URL, including the address's credentials and options. */
  public static ConnectionString url(StoreAddress address) {
    return MongoSettings.of(address).url();
  }

  /** Converts BSON documents to the rows that reading the selection would give for them. */
  public static RowStream rows(Selection selection, List<byte[]> documents) {
    Iterator<byte[]> each = documents.iterator();
    return new DocumentRows(
        () -> each.hasNext() ? new BsonCursor(each.next(), 0) : null,
        selection,
        RowBatch.DEFAULT_ROWS);
  }

  /**
   * Chooses a source field for each sink column. A field that was not sampled gets its type from
   * the column.
   */
  public static List<Column> fieldsFor(Table sampled, Table sink) {
    return sink.columns().stream()
        .filter(column -> !column.generated())
        .map(
            column -> {
              FieldType hint = FieldType.forValueType(column.type());
              Optional<Column> seen = sampled.column(column.name());
              return hint.isJson()
                  ? FieldType.ANY.column(seen.orElse(column).name(), true)
                  : seen.orElseGet(() -> hint.column(column.name(), true));
            })
        .toList();
  }

  /** Calls the driver and classifies its errors. */
  public static <T> T call(Supplier<T> work) {
    return MongoErrors.call(work);
  }
}
