package io.rowferry.connectors.change;

import io.rowferry.connectors.table.TableName;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Where a load begins.
 *
 * @param id the snapshot that the load's sessions join; null if they read the current rows
 * @param from for each table, the order before which the load has every change
 * @param release ends the snapshot
 */
public record LogSnapshot(@Nullable String id, Function<TableName, String> from, Runnable release)
    implements AutoCloseable {
  public static LogSnapshot after(Function<TableName, String> from) {
    return new LogSnapshot(null, from, () -> {});
  }

  @Override
  public void close() {
    release.run();
  }
}
