package io.rowferry.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.deploy.Product.Outcome;
import io.rowferry.servers.TemporalServer;
import io.rowferry.servers.TestServers;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Only that the benchmark works. No figure is judged. */
@Tag("long")
class BenchmarkTest {
  @Test
  void everyContenderMakesAnEqualCopy(@TempDir Path folder) throws Exception {
    TestServers.postgres();
    TestServers.orSkip(TemporalServer::program);

    Outcome outcome =
        Product.run(
            Product.command(
                folder, "benchmark", "--rows=5001", "--repeats=2", "--scenario=postgres"));

    assertThat(outcome.exitCode()).as(outcome.err()).isZero();
    assertThat(outcome.out()).contains("5,001 rows", "was equal", "psql", "command line", "worker");
  }
}
