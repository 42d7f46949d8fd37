package io.rowferry.connectors;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a store, with every secret resolved.
 *
 * @param fileFormat the file format that the job names; a store without files ignores it
 * @param capped whether the job limits its connections, in which case none may be kept idle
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
