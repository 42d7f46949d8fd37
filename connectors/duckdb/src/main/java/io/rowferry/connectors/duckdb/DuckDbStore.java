package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.Session;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.sql.SqlConnection;
import java.nio.file.Files;
import java.util.function.Function;

/**
 * One side of a job. A missing sink is created only by {@link #create}, so a plan leaves no file.
 */
final class DuckDbStore<S extends Session> implements Store<S> {
  private final StoreAddress address;
  private final DuckDbSettings settings;
  private final boolean writes;
  private final Function<DuckDbDialect, S> sessions;
  private final DuckDbFile file;
  private boolean closed;

  private DuckDbStore(StoreAddress address, boolean writes, Function<DuckDbDialect, S> sessions) {
    this.address = address;
    this.settings = DuckDbSettings.of(address);
    this.writes = writes;
    this.sessions = sessions;
    if (!writes && !Files.exists(settings.path())) {
      throw StoreException.permanent("The file does not exist.");
    }
    this.file = DuckDbFile.at(settings.path());
    file.addStore(writes);
  }

  static Store<SourceSession> source(StoreAddress address) {
    return new DuckDbStore<>(
        address,
        false,
        dialect -> new DuckDbSource(dialect, SqlConnection.open(dialect, address, false)));
  }

  static Store<SinkSession> sink(StoreAddress address) {
    return new DuckDbStore<>(
        address,
        true,
        dialect ->
            new DuckDbSink(
                dialect,
                SqlConnection.open(dialect, address, true),
                () -> SqlConnection.open(dialect.forAnotherReader(), address, false)));
  }

  @Override
  public String engine() {
    return DuckDbDialect.ENGINE;
  }

  @Override
  public boolean onOneHost() {
    return true;
  }

  @Override
  public void create() {
    if (!Files.exists(settings.path())) {
      DuckDbDialect dialect =
          new DuckDbDialect(settings, new DuckDbLink(file, settings, true, true));
      SqlConnection.open(dialect, address, true).close();
    }
  }

  @Override
  public S session() {
    return sessions.apply(
        new DuckDbDialect(settings, new DuckDbLink(file, settings, writes, false)));
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      file.removeStore(writes);
    }
  }
}
