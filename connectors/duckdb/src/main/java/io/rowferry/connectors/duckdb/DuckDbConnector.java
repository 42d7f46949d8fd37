package io.rowferry.connectors.duckdb;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.Connector;
import io.rowferry.connectors.LocalPathUrls;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import java.util.List;

/** The connector for DuckDB files. It names no class of the driver, which is slow to load. */
public final class DuckDbConnector implements Connector {
  @Override
  public Capabilities capabilities() {
    return Capabilities.NONE.with(LocalPathUrls.class, () -> this::urlPrefixes);
  }

  @Override
  public List<String> urlPrefixes() {
    return List.of(DuckDbSettings.URL_PREFIX);
  }

  @Override
  public Store<SourceSession> openSource(StoreAddress address) {
    return DuckDbStore.source(address);
  }

  @Override
  public Store<SinkSession> openSink(StoreAddress address) {
    return DuckDbStore.sink(address);
  }
}
