package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.deploy.Product;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packaged command line gets a signal in mid-run. */
@Tag("long")
class InterruptedCommandTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"INT", "TERM", "KILL"})
  void resumingDoesNotCopyFinishedChunksAgain(String signal) throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(20_000).intoKeylessSink();

    Product.Outcome stopped = interrupt(orders.slowJob(), signal);
    List<String> finished = orders.commits();
    Product.Outcome resumed =
        Product.run(JobRequests.command(folder, orders.job(1000), "--resume"));

    if (!signal.equals("KILL")) {
      assertThat(stopped.exitCode()).isEqualTo(1);
      assertThat(stopped.err()).contains("Interrupted.", "--resume");
    }
    assertThat(resumed.exitCode()).as(resumed.err()).isZero();
    assertThat(resumed.err()).contains("Resuming after");
    orders.assertCopied();
    assertThat(finished)
        .isNotEmpty()
        .hasSizeLessThan(orders.commits().size())
        .isSubsetOf(orders.commits());
  }

  @Test
  void aKilledOrFailedCopyLeavesTheOldRowsAndSaysSo() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(20_000).intoKeylessSink();
    orders.sink.execute("INSERT INTO orders VALUES (1, 0, 'old')");
    String notes = "SELECT note FROM orders";

    interrupt(orders.slowJob(), "KILL");
    assertThat(TestTables.column(orders.sink, notes)).containsExactly("old");

    ObjectNode failing = orders.job(1000);
    failing.withObjectProperty("source").put("columns", "id, id / (id - 5) AS amount, note");
    Product.Outcome failed = Product.run(JobRequests.command(folder, failing, "--json"));
    assertThat(failed.exitCode()).isOne();
    assertThat(failed.out()).contains("division by zero", "\"holds\":\"OLD_ROWS\"");
    assertThat(TestTables.column(orders.sink, notes)).containsExactly("old");

    assertThat(Product.run(JobRequests.command(folder, orders.job(1000))).out())
        .contains("public.orders now holds 20,000 new rows, in place of 1 old row.");
    orders.assertCopied();
  }

  @Test
  void cleanupDropsTheStagingOfAKilledRunAndKeepsTheOldRows() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(20_000).intoKeylessSink();
    orders.sink.execute("INSERT INTO orders VALUES (1, 0, 'old')");
    ObjectNode job = orders.slowJob().put("mode", "complete-atomic");
    interrupt(job, "KILL");
    assertThat(TestTables.names(orders.sink))
        .anyMatch(table -> table.startsWith("rowferry_stage_"));

    assertThat(cleanUp(job)).contains("Dropped the staging table");

    orders.assertNothingLeft();
    assertThat(TestTables.column(orders.sink, "SELECT note FROM orders")).containsExactly("old");
    assertThat(cleanUp(job)).isEqualTo("Nothing to clean up.\n");
  }

  @Test
  void cleanupRebuildsTheIndexThatAKilledRunDropped() throws Exception {
    OrdersFixture orders = OrdersFixture.keyed(20_000).intoKeylessSink();
    orders.sink.execute("CREATE INDEX by_amount ON orders (amount DESC) WHERE id > 5");
    String indexes = "SELECT indexdef FROM pg_indexes WHERE tablename = 'orders'";
    List<String> before = TestTables.column(orders.sink, indexes);
    ObjectNode job = orders.slowJob();
    job.withObjectProperty("sink").put("disableIndex", true);
    interrupt(job, "KILL");
    assertThat(TestTables.column(orders.sink, indexes)).isEmpty();

    assertThat(cleanUp(job)).contains("by_amount");

    assertThat(TestTables.column(orders.sink, indexes)).isEqualTo(before);
    orders.assertNothingLeft();
  }

  private String cleanUp(ObjectNode job) throws Exception {
    Product.Outcome outcome = Product.run(JobRequests.command(folder, job, "cleanup"));
    assertThat(outcome.exitCode()).as(outcome.err()).isZero();
    return outcome.out();
  }

  /** Sends the signal once a chunk is in the sink. */
  private Product.Outcome interrupt(ObjectNode job, String signal) throws Exception {
    Path log = folder.resolve("log");
    ProcessBuilder command = JobRequests.command(folder, job, "-v");
    // A build that runs in the background makes its children ignore SIGINT, and a shell cannot undo
    // that.
    command.command().addAll(0, List.of("perl", "-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV"));
    Process copy = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      Fleet.patiently().until(() -> !copy.isAlive() || Fleet.read(log).contains("Copied "));
      assertThat(copy.isAlive()).as(Fleet.read(log)).isTrue();
      Product.run(new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + copy.pid()));
      Fleet.patiently().until(() -> !copy.isAlive());
      return new Product.Outcome(copy.exitValue(), "", Fleet.read(log));
    } finally {
      copy.destroyForcibly();
    }
  }
}
