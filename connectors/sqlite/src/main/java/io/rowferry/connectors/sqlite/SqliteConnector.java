package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.Connector;
import io.rowferry.connectors.LocalPathUrls;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.sql.SqlStore;
import java.util.List;

/** The connector for SQLite files. */
public final class SqliteConnector implements Connector {
  @Override
  public Capabilities capabilities() {
    return Capabilities.NONE.with(
        LocalPathUrls.class, () -> () -> List.of("jdbc:sqlite:", "jdbc:sqlite:file:"));
  }

  @Override
  public List<String> urlPrefixes() {
    return List.of("jdbc:sqlite:");
  }

  @Override
  public Store<SourceSession> openSource(StoreAddress address) {
    return new SqlStore<>(new SqliteDialect(), address, false, SqliteSource::new);
  }

  @Override
  public Store<SinkSession> openSink(StoreAddress address) {
    return new SqliteSinkFile(address);
  }
}
