package io.rowferry.workflows.job;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a store. Any value may hold {@code ${NAME}} references, which the worker resolves.
 */
public interface Endpoint {
  String connect();

  @Nullable String user();

  @Nullable String password();

  Map<String, String> parameters();

  @Nullable String fileFormat();

  /** See {@link ConnectionLimit}. Null means no limit. */
  default @Nullable Integer maxConnections() {
    return null;
  }
}
