package io.rowferry.connectors.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.sink.DdlExecutor;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Another process has the file open. */
@Timeout(120)
class DuckDbLockTest {
  private final Db source = DuckDbTestDialect.DUCKDB.create("CREATE TABLE t AS SELECT 1 AS id");
  private final Path file = DuckDbTestDialect.newFile("shared.duckdb");
  private final Db sink = DuckDbTestDialect.DUCKDB.at(file);

  /** Holds the file until its input ends: as any program does, or as a busy Rowferry does. */
  static final class Holder {
    private Holder() {}

    public static void main(String[] arguments) throws Exception {
      if (arguments[1].equals("plain")) {
        try (Connection connection = DuckDbTestDialect.DUCKDB.at(Path.of(arguments[0])).connect()) {
          System.out.println(connection.isClosed() ? "closed" : "open");
          System.in.read();
        }
        return;
      }
      try (Store<SinkSession> store =
          new DuckDbConnector()
              .openSink(new StoreAddress("jdbc:duckdb:" + arguments[0], null, null, Map.of()))) {
        store.create();
        try (SinkSession session = store.session()) {
          session.get(DdlExecutor.class).execute("CREATE TABLE beats(n int)");
          session.commit();
          System.out.println("open");
          int beats = 0;
          for (; System.in.available() == 0; beats++) {
            session.get(DdlExecutor.class).execute("INSERT INTO beats VALUES (1)");
            session.commit();
            Thread.sleep(20);
          }
          System.out.println(beats);
        }
      }
    }
  }

  @Test
  @Tag("long")
  void aCopyNamesTheProcessThatKeepsTheFileAndGoesOnOnceItIsClosed() throws Exception {
    Process holder = hold("plain");
    try {
      assertThat(holder.inputReader().readLine()).isEqualTo("open");
      try (Store<SinkSession> store =
          new DuckDbConnector()
              .openSink(
                  new StoreAddress(
                      "jdbc:duckdb:" + file + ";lockTimeout=0", null, null, Map.of()))) {
        assertThatThrownBy(store::session)
            .hasMessageContainingAll("only one process", "PID " + holder.pid());
      }
      CompletableFuture<?> run =
          CompletableFuture.runAsync(
              Copy.of(source, sink, "t")::run, work -> new Thread(work).start());
      await().atMost(Duration.ofMinutes(1)).until(() -> Files.exists(Path.of(file + ".wait")));
      holder.getOutputStream().close();
      run.join();
    } finally {
      holder.destroyForcibly().waitFor();
    }
    assertThat(sink.all("t")).containsExactly("1");
    assertThat(Path.of(file + ".wait")).doesNotExist();
  }

  @Test
  void twoRowferryProcessesTakeTurnsAndLoseNothing() throws Exception {
    Process holder = hold("rowferry");
    try {
      assertThat(holder.inputReader().readLine()).isEqualTo("open");
      Copy.of(source, sink, "t").runVerified();
      holder.getOutputStream().write('\n');
      holder.getOutputStream().flush();
      String beats = holder.inputReader().readLine();
      assertThat(holder.waitFor()).isZero();
      assertThat(sink.rows("SELECT count(*) FROM beats")).containsExactly(beats);
      assertThat(sink.all("t")).containsExactly("1");
    } finally {
      holder.destroyForcibly().waitFor();
    }
  }

  private Process hold(String manner) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Holder.class.getName(),
            file.toString(),
            manner)
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start();
  }
}
