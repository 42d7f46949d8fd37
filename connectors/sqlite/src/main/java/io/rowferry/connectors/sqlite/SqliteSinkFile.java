package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sql.SqlStore;
import java.io.File;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A SQLite sink whose file may not exist yet. Opening a missing file would create it, even for a
 * plan or a job that is then refused. So an empty in-memory database is used until {@link #create}
 * is called.
 */
final class SqliteSinkFile implements Store<SinkSession> {
  private final StoreAddress address;
  private final File file;
  private final Map<StoreAddress, Store<SinkSession>> pools = new ConcurrentHashMap<>();

  SqliteSinkFile(StoreAddress address) {
    this.address = address;
    this.file = new File(address.url().replaceAll("^jdbc:sqlite:|\\?.*", ""));
    pool();
  }

  @Override
  public String engine() {
    return pool().engine();
  }

  @Override
  public boolean onOneHost() {
    return true;
  }

  @Override
  public void create() {
    try {
      if (awaitsCreation()) {
        file.createNewFile();
      }
    } catch (IOException e) {
      throw StoreException.permanent("The sink " + file + " cannot be created: " + e.getMessage());
    }
  }

  @Override
  public SinkSession session() {
    return pool().session();
  }

  @Override
  public void close() {
    pools.values().forEach(Store::close);
  }

  private Store<SinkSession> pool() {
    boolean writes = !awaitsCreation();
    return pools.computeIfAbsent(
        writes ? address : SqliteDialect.BLANK,
        key -> new SqlStore<>(new SqliteDialect(), key, writes, SqliteSink::new));
  }

  /**
   * False for URIs, special names and files that cannot be created, all of which are left to the
   * driver.
   */
  private boolean awaitsCreation() {
    File folder = file.getAbsoluteFile().getParentFile();
    return !file.getPath().matches("(file)?:.*|")
        && !file.exists()
        && folder != null
        && folder.isDirectory()
        && folder.canWrite();
  }
}
