package io.rowferry.connectors.postgres;

import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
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
  public Store<SourceSession> openSource(StoreAddress address) {
    return new SqlStore<>(new PostgresDialect(), checked(address), false, PostgresSource::new);
  }

  @Override
  public Store<SinkSession> openSink(StoreAddress address) {
    return new SqlStore<>(new PostgresDialect(), checked(address), true, PostgresSink::new);
  }

  /** The driver would take the account for a part of the host's name. */
  private static StoreAddress checked(StoreAddress address) {
    if (address.url().matches("jdbc:postgresql://[^/?]*@.*")) {
      throw StoreException.permanent(
          "A PostgreSQL URL takes no account before its host. Give the user and the password as settings of their own.");
    }
    return address;
  }
}
