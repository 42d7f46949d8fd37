package io.rowferry.connectors.kafka;

import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import java.util.List;

/** {@code kafka://host:port[,host:port]}. */
public final class KafkaConnector implements Connector {
  @Override
  public List<String> urlPrefixes() {
    return List.of("kafka:");
  }

  @Override
  public Store<SourceSession> openSource(StoreAddress address) {
    throw StoreException.permanent(
        "Kafka is a sink only, so it can be neither copied from nor verified.");
  }

  @Override
  public Store<SinkSession> openSink(StoreAddress address) {
    return new KafkaStore(KafkaSettings.of(address));
  }
}
