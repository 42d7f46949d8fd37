package io.rowferry.connectors;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a store, with every secret resolved.
 *
 * @param fileFormat what the job says that its files are; a store that has none ignores it
 * @param capped whether its connections are counted, so that none may be kept idle
 */
public record StoreAddress(
    String url,
    @Nullable String user,
    @Nullable String password,
    Map<String, String> parameters,
    @Nullable String fileFormat,
    boolean capped) {
  public StoreAddress(
      String url,
      @Nullable String user,
      @Nullable String password,
      Map<String, String> parameters,
      @Nullable String fileFormat) {
    this(url, user, password, parameters, fileFormat, false);
  }

  public StoreAddress(
      String url,
      @Nullable String user,
      @Nullable String password,
      Map<String, String> parameters) {
    this(url, user, password, parameters, null);
  }

  @Override
  public String toString() {
    return "Address";
  }
}
