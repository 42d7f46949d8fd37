package io.rowferry.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.deploy.Product.Outcome;
import io.rowferry.servers.TemporalServer;
import io.rowferry.servers.TestServers;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks only that the benchmark runs. It asserts nothing about the timings. */
@Tag("long")
class BenchmarkTest {
  @ParameterizedTest
  @ValueSource(strings = {"replace-postgres", "replace-postgres-dependents"})
  void aFilledTableIsTimedBesideAnEmptyOne(String scenario, @TempDir Path folder) throws Exception {
    TestServers.postgres();

    Outcome outcome =
        Product.run(
            Product.command(
                folder, "benchmark", "--rows=500", "--repeats=1", "--scenario=" + scenario));

    assertThat(outcome.exitCode()).as(outcome.err()).isZero();
    assertThat(outcome.out()).contains("was equal", "an empty table", "a filled table");
  }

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
