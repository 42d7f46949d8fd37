package io.rowferry.workflows.job;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How to reach a store. Every text may hold references, which only the worker resolves. */
public interface Endpoint {
  String connect();

  @Nullable String user();

  @Nullable String password();

  Map<String, String> parameters();

  @Nullable String fileFormat();

  /** See {@link ConnectionLimit}; null for none. */
  default @Nullable Integer maxConnections() {
    return null;
  }
}
