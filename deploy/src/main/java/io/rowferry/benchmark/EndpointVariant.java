package io.rowferry.benchmark;

import io.rowferry.servers.Database;
import java.util.function.Supplier;

/** A side that is judged or emptied in another way than its table usually is. */
record EndpointVariant(Database database, Supplier<String> judge, Runnable emptier)
    implements ScenarioEndpoint {
  @Override
  public String checksum() {
    return judge.get();
  }

  @Override
  public void reset() {
    emptier.run();
  }
}
