package io.rowferry.connectors.mysql;

import io.rowferry.connectors.Address;
import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.sql.SqlStore;
import java.util.List;

/** MySQL 8 and later. */
public final class MySqlConnector implements Connector {
  @Override
  public List<String> urlPrefixes() {
    return List.of("jdbc:mysql:");
  }

  @Override
  public Store<SourceSession> openSource(Address address) {
    return new SqlStore<>(new MySqlDialect(), address, false, MySqlSource::new);
  }

  @Override
  public Store<SinkSession> openSink(Address address) {
    return new SqlStore<>(new MySqlDialect(), address, true, MySqlSink::new);
  }
}
