package io.rowferry.benchmark;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.cli.stack.LocalStack;
import io.rowferry.cli.stack.RoleProcess;
import io.rowferry.cli.submit.ApiClient;
import io.rowferry.servers.Database;
import io.rowferry.servers.Folders;
import io.rowferry.servers.Jars;
import io.rowferry.servers.Ports;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A scenario's servers, each started on first use, and the ways to run Rowferry against them. */
final class BenchmarkServers implements AutoCloseable {
  private final long rows;
  private final int jobs;
  private final Path folder = Folders.temporary("benchmark");
  private final Map<String, PostgresServer> postgres = new HashMap<>();
  private final RoleProcess worker = new RoleProcess("worker", "worker", Ports.free());
  private final List<Runnable> closers = new ArrayList<>();
  private @Nullable LocalStack started;
  private boolean hasWorker;

  BenchmarkServers(long rows, int jobs) {
    this.rows = rows;
    this.jobs = jobs;
  }

  long rows() {
    return rows;
  }

  int jobs() {
    return jobs;
  }

  Path folder() {
    return folder;
  }

  Jars jars() {
    return Jars.ofProduct(Path.of(System.getProperty("rowferry.home")));
  }

  Path drivers() {
    return folder.resolve("drivers");
  }

  /** Registers a server that the scenario started, to be stopped at the end. */
  void closeLater(Runnable closer) {
    closers.add(closer);
  }

  /** Keeps PostgreSQL's default durability: fsync on, and the default WAL level. */
  PostgresServer postgres(String name) {
    return postgres.computeIfAbsent(name, absent -> PostgresServer.start("wal_level=replica"));
  }

  /** A new source table, filled with the scenario's rows. */
  PostgresTable sourceOrders() {
    return OrdersDataset.filled(postgres("source"), rows);
  }

  /** A new, empty sink table with its primary key. */
  PostgresTable sinkOrders() {
    return PostgresTable.create(postgres("sink"), "orders", OrdersDataset.CREATE);
  }

  /** A new, empty table that is quick to load, for taking a file's checksum. */
  PostgresTable scratchOrders() {
    return PostgresTable.create(
        postgres("sink"),
        "orders",
        OrdersDataset.CREATE.replace("TABLE", "UNLOGGED TABLE").replace(" PRIMARY KEY", ""));
  }

  /** Writes a job document. {@code details} adds the tables and any other setting. */
  Path jobFile(ScenarioEndpoint source, ScenarioEndpoint sink, Consumer<ObjectNode> details) {
    ObjectNode document = job(source, sink);
    details.accept(document);
    try {
      return Files.writeString(Files.createTempFile(folder, "job", ".json"), document.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A job document without its tables. */
  ObjectNode job(ScenarioEndpoint source, ScenarioEndpoint sink) {
    ObjectNode document = JsonNodeFactory.instance.objectNode().put("jobs", jobs);
    describe(document.putObject("source"), source.database());
    describe(document.putObject("sink"), sink.database());
    return document;
  }

  Path ordersJob(ScenarioEndpoint source, ScenarioEndpoint sink) {
    return ordersJob(source, sink, document -> {});
  }

  Path ordersJob(ScenarioEndpoint source, ScenarioEndpoint sink, Consumer<ObjectNode> details) {
    return jobFile(
        source, sink, details.andThen(job -> job.withObject("/source").put("table", "orders")));
  }

  private static void describe(ObjectNode end, Database database) {
    end.put("connect", database.url())
        .put("user", database.user())
        .put("password", database.password());
  }

  /** Runs an untimed copy, to fill a source. */
  void copy(Path job) {
    Programs.run(command(job));
  }

  /** Timed as a whole process, from the launcher's start. */
  Contender commandLine(Path job) {
    ProcessBuilder command = command(job);
    return Contender.piped("rowferry, command line", List.of(List.of(command)));
  }

  /** It fails unless it finds both sides equal. */
  Contender verifier(Path job) {
    ProcessBuilder command = command(job);
    command.command().add(1, "verify");
    return new Contender(
        "rowferry verify", false, false, () -> ProcessMeter.ofPipelines(List.of(List.of(command))));
  }

  /** Migrates the whole source database, without verification. */
  Contender migration(ScenarioEndpoint source, ScenarioEndpoint sink) {
    ProcessBuilder command = command(jobFile(source, sink, document -> {}));
    command.command().addAll(1, List.of("migrate", "--skip-verify"));
    return Contender.piped(
        "rowferry migrate", List.of(List.of(command.directory(folder.toFile()))));
  }

  private ProcessBuilder command(Path job) {
    ProcessBuilder command =
        new ProcessBuilder(RoleProcess.launcher().toString(), "--job-file", job.toString());
    command.environment().put("ROWFERRY_DATA_DIR", folder.toString());
    command.environment().put("ROWFERRY_DRIVERS_DIR", drivers().toString());
    return command;
  }

  /** Timed from the {@code temporal} command's start; the CPU and memory are the worker's. */
  Contender worker(Path job) {
    LocalStack stack = stack();
    ProcessBuilder command = stack.execution(job);
    long pid = stack.process(worker).pid();
    return new Contender(
        "rowferry, warm worker",
        true,
        () -> ProcessMeter.ofService(pid, () -> Programs.run(command)));
  }

  /** Starts an API beside the worker, and signs in to it. */
  ApiClient api() {
    String password = UUID.randomUUID().toString();
    RoleProcess api =
        new RoleProcess(
            "api",
            "api",
            Ports.free(),
            Map.of("ROWFERRY_ADMIN_PASSWORD", password, "ROWFERRY_STORE_URL", ""));
    stack().start(List.of(api), () -> false);
    ApiClient client = new ApiClient(api.url(), "admin", password, System.err::println);
    client.signIn();
    return client;
  }

  /** Temporal, with no worker unless one has been asked for. */
  LocalStack temporal() {
    if (started == null) {
      started = new LocalStack(folder, Ports.free(), Ports.free());
    }
    return started;
  }

  private LocalStack stack() {
    if (!hasWorker) {
      temporal().start(List.of(worker), () -> false);
      hasWorker = true;
    }
    return temporal();
  }

  @Override
  public void close() {
    if (started != null) {
      started.close();
    }
    closers.forEach(Runnable::run);
    postgres.values().forEach(PostgresServer::close);
    Folders.delete(folder);
  }
}
