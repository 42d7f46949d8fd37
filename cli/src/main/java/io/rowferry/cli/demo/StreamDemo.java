package io.rowferry.cli.demo;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.cli.command.CommandFailure;
import io.rowferry.cli.command.Output;
import io.rowferry.cli.command.StopSignal;
import io.rowferry.cli.stack.LocalStack;
import io.rowferry.cli.stack.RoleProcess;
import io.rowferry.servers.Database;
import io.rowferry.servers.Folders;
import io.rowferry.servers.Ports;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.Programs;
import io.rowferry.workflows.stream.StreamWorkflow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * Starts a stream between two databases of a PostgreSQL server of its own, and watches changes
 * arrive.
 */
record StreamDemo(StopSignal stop, Output output, Path folder) {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(10);
  private static final Duration TIMEOUT = Duration.ofMinutes(3);

  private static final String CONTENTS =
      "SELECT count(*) || ' ' || md5(string_agg(o::text, ',' ORDER BY id)) FROM orders o";

  private static final List<String> CHANGES =
      List.of(
          "INSERT INTO orders VALUES (0, 'Zürich', 19.90, 'new')",
          "UPDATE orders SET status = 'paid' WHERE id = 0",
          "UPDATE orders SET id = -1, city = NULL WHERE id = 0",
          "DELETE FROM orders WHERE id <= 100",
          "UPDATE orders SET total = total * 1.1 WHERE id % 10 = 0",
          "ALTER TABLE orders ADD COLUMN gift boolean NOT NULL DEFAULT false",
          "UPDATE orders SET gift = true WHERE city = '東京'");

  void run() throws IOException, SQLException {
    stop.onStop(() -> output.say("Stopping..."));
    Folders.delete(folder.resolve("kafka"));
    output.say("Starting PostgreSQL, Temporal, Kafka, a worker and the CDC app...");
    try (PostgresServer server = PostgresServer.start("fsync=off");
        LocalStack stack = new LocalStack(folder, Ports.free(), Ports.free())) {
      Database shop = server.createDatabase();
      Database replica = server.createDatabase();
      shop.execute(
          "CREATE TABLE orders (id int PRIMARY KEY, city text, total numeric(10,2), status text)",
          "INSERT INTO orders SELECT i, (ARRAY['Zürich', '東京', 'São Paulo', NULL])[1 + i % 4], i / 7.0, 'new' FROM generate_series(1, 20000) i");
      Map<String, String> password = Map.of("DEMO_PASSWORD", server.password());
      stack.start(
          List.of(
              new RoleProcess("worker", "worker-1", Ports.free(), password),
              stack.startKafka(Ports.free(), password)),
          stop::wasReceived);
      output.say("Starting StreamWorkflow, which first loads 20,000 orders...");
      start(stack, shop, replica);
      try (Connection source = shop.connect();
          Connection copy = replica.connect()) {
        watch(stack, source, copy);
      }
      if (output.isAttended()) {
        output.say(
            "See the stream at %s/namespaces/default/workflows/%s\nCtrl-C ends the demo."
                .formatted(stack.temporal().webUi(), StreamWorkflow.id("demo")));
        while (!stop.wasReceived()) {
          LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
      }
    }
  }

  /** Through the {@code temporal} command, so that no account is needed. */
  private void start(LocalStack stack, Database shop, Database replica) throws IOException {
    ObjectNode stream =
        JsonNodeFactory.instance.objectNode().put("name", "demo").put("heartbeatSeconds", 1);
    stream
        .putObject("source")
        .put("connect", shop.url())
        .put("user", shop.user())
        .put("password", "${DEMO_PASSWORD}")
        .put("tables", "orders");
    stream
        .putObject("replica")
        .put("connect", replica.url())
        .put("user", replica.user())
        .put("password", "${DEMO_PASSWORD}");
    stream.putObject("schemaChanges").put("apply", true);
    Path document =
        Files.writeString(folder.resolve("stream.json"), stream.toPrettyString() + "\n");
    Programs.run(
        stack
            .temporal()
            .client(
                "workflow",
                "start",
                "--type",
                StreamWorkflow.TYPE,
                "--task-queue",
                StreamWorkflow.QUEUE,
                "--workflow-id",
                StreamWorkflow.id("demo"),
                "--input-file",
                document.toString()));
  }

  private void watch(LocalStack stack, Connection source, Connection replica) throws SQLException {
    await(
        stack,
        replica,
        "SELECT count(*) FROM rowferry_ledger WHERE scope = 'stream demo' AND kind = 'table'",
        "1");
    for (String change : CHANGES) {
      long start = System.nanoTime();
      try (Statement statement = source.createStatement()) {
        statement.execute(change);
      }
      await(stack, replica, CONTENTS, ask(source, CONTENTS));
      output.say(
          "  %-68s in the replica after %d ms"
              .formatted(change, Duration.ofNanos(System.nanoTime() - start).toMillis()));
    }
    output.result(
        Map.of("statements", CHANGES.size(), "equal", true),
        "Each of "
            + CHANGES.size()
            + " statements went through PostgreSQL's log and Kafka, and after each the replica was equal.");
  }

  private void await(LocalStack stack, Connection replica, String query, String expected)
      throws SQLException {
    long end = System.nanoTime() + TIMEOUT.toNanos();
    while (!ask(replica, "SELECT to_regclass('rowferry_ledger') IS NOT NULL").equals("t")
        || !ask(replica, query).equals(expected)) {
      if (stop.wasReceived()) {
        throw new CommandFailure("Interrupted.");
      }
      if (!stack.ended().isEmpty() || System.nanoTime() - end > 0) {
        throw new CommandFailure("The replica did not follow. The logs are in " + folder + ".");
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
  }

  private static String ask(Connection database, String query) throws SQLException {
    try (Statement statement = database.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      row.next();
      return String.valueOf(row.getString(1));
    }
  }
}
