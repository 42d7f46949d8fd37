package io.rowferry.connectors;

import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** The entrance to one kind of store. Making one must not load its driver. */
public interface Connector {
  /** How this store's URLs begin, such as {@code jdbc:postgresql:}. */
  List<String> urlPrefixes();

  Store<SourceSession> openSource(Address address);

  Store<SinkSession> openSink(Address address);

  /** The connector for a URL. */
  static Connector of(String url) {
    List<String> known = new ArrayList<>();
    for (Connector connector : ServiceLoader.load(Connector.class)) {
      if (connector.urlPrefixes().stream().anyMatch(url::startsWith)) {
        return connector;
      }
      known.addAll(connector.urlPrefixes());
    }
    throw StoreException.permanent(
        "The URL is not one of a known store. It must begin with one of: "
            + String.join(" ", known));
  }
}
