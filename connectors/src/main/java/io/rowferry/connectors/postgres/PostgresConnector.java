package io.rowferry.connectors.postgres;

import io.rowferry.connectors.Address;
import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.sql.SqlStore;
import java.util.List;

/** PostgreSQL 14 and later. */
public final class PostgresConnector implements Connector {
  @Override
  public List<String> urlPrefixes() {
    return List.of("jdbc:postgresql:");
  }

  @Override
  public Store<SourceSession> openSource(Address address) {
    return new SqlStore<>(new PostgresDialect(), address, false, PostgresSource::new);
  }

  @Override
  public Store<SinkSession> openSink(Address address) {
    return new SqlStore<>(new PostgresDialect(), address, true, PostgresSink::new);
  }
}
