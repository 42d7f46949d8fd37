package io.rowferry.connectors.oracle;

import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import java.util.List;

/** The Oracle connector as it ships, over {@link StandInDriver}. */
public final class StandInConnector implements Connector {
  private final Connector oracle = new OracleConnector(StandInDriver::new);

  @Override
  public List<String> urlPrefixes() {
    return List.of(StandInDriver.PREFIX);
  }

  @Override
  public Store<SourceSession> openSource(StoreAddress address) {
    return oracle.openSource(address);
  }

  @Override
  public Store<SinkSession> openSink(StoreAddress address) {
    return oracle.openSink(address);
  }
}
