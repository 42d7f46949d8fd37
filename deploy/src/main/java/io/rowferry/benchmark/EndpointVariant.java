package io.rowferry.benchmark;

import io.rowferry.servers.Database;
import java.util.function.Supplier;

/** An endpoint with its own way to compute the checksum, or to reset. */
record EndpointVariant(Database database, Supplier<String> checksummer, Runnable resetter)
    implements ScenarioEndpoint {
  @Override
  public String checksum() {
    return checksummer.get();
  }

  @Override
  public void reset() {
    resetter.run();
  }
}
