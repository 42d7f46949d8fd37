package io.rowferry.connectors.kafka;

import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import java.util.List;

/** Opens URLs of the form {@code kafka://host:port[,host:port]}. */
public final class KafkaConnector implements Connector {
  @Override
  public List<String> urlPrefixes() {
    return List.of("kafka:");
  }

  @Override
  public Store<SourceSession> openSource(StoreAddress address) {
    throw StoreException.permanent(
        "Kafka is a sink only. It cannot be used as a source, and cannot be verified.");
  }

  @Override
  public Store<SinkSession> openSink(StoreAddress address) {
    return new KafkaStore(KafkaSettings.of(address));
  }
}
