package io.rowferry.connectors;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How to reach a store, with every secret resolved. */
public record Address(
    String url, @Nullable String user, @Nullable String password, Map<String, String> parameters) {
  @Override
  public String toString() {
    return "Address";
  }
}
