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

/** What reading a database's changes needs of this store. */
public final class ChangedDocuments {
  private ChangedDocuments() {}

  /** The URL with the address's account and options in it. */
  public static ConnectionString url(StoreAddress address) {
    return MongoSettings.of(address).url();
  }

  /** Documents in BSON, as the rows that reading the selection would give for them. */
  public static RowStream rows(Selection selection, List<byte[]> documents) {
    Iterator<byte[]> each = documents.iterator();
    return new DocumentRows(
        () -> each.hasNext() ? new BsonCursor(each.next(), 0) : null,
        selection,
        RowBatch.DEFAULT_ROWS);
  }

  /**
   * The fields to read for a table's columns: those that were sampled, or as the column suggests.
   */
  public static List<Column> fieldsFor(Table sampled, Table sink) {
    return sink.columns().stream()
        .filter(column -> !column.generated())
        .map(
            column -> {
              FieldType hint = FieldType.holding(column.type());
              Optional<Column> seen = sampled.column(column.name());
              return hint.isJson()
                  ? FieldType.ANY.column(seen.orElse(column).name(), true)
                  : seen.orElseGet(() -> hint.column(column.name(), true));
            })
        .toList();
  }

  /** Does work on the driver, whose errors come out classified. */
  public static <T> T call(Supplier<T> work) {
    return MongoErrors.call(work);
  }
}
