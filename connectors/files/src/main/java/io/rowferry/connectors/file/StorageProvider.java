package io.rowferry.connectors.file;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.sink.SinkSession;
import java.util.Map;
import java.util.Optional;

/**
 * Makes one kind of {@link Storage}. It has a line in this interface's service file, and making it
 * loads no library.
 */
public interface StorageProvider {
  /** How its URLs begin, such as {@code file:}. */
  String urlPrefix();

  /** The parameters, with any that go by another name at this kind of URL renamed. */
  default Map<String, String> inUsualNames(Map<String, String> parameters) {
    return parameters;
  }

  /** Whether the storage has a parameter of this name. */
  boolean takes(String parameter);

  /** Refuses a wrong URL, or a wrong value of a parameter that it takes. */
  Opened open(StoreAddress address);

  /** Present if the address asks for a sink whose rows go into no file of a format. */
  default Optional<Store<SinkSession>> openOwnSink(StoreAddress address) {
    return Optional.empty();
  }

  /**
   * A storage, and what the URL names in it.
   *
   * @param path a file, a pattern with {@code *} or {@code ?}, or a folder. It is certainly a
   *     folder if it is empty or ends in {@code /}.
   */
  record Opened(Storage storage, String path) {}
}
