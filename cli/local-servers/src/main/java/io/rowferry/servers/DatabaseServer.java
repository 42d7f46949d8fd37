package io.rowferry.servers;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A SQL server on a free port, with its data in a temporary folder and a superuser's password. */
public abstract class DatabaseServer implements AutoCloseable {
  private final String scheme;
  private final Software software;
  private final String stopSignal;
  private final int port = Ports.free();
  private String password = "pw" + UUID.randomUUID().toString().replace("-", "");
  private final AtomicInteger databases = new AtomicInteger();
  private @Nullable ServerProcess process;

  final Path folder;

  DatabaseServer(String scheme, Software software, String stopSignal) {
    this.scheme = scheme;
    this.software = software;
    this.stopSignal = stopSignal;
    software.find(software.program());
    folder = Folders.temporary(scheme);
  }

  /** Takes the password of another server, when this server's data is a copy of that server's. */
  final void takePasswordOf(DatabaseServer original) {
    password = original.password;
  }

  /** The command that serves the data in the foreground. */
  abstract List<String> serverCommand();

  /** Runs SQL through the server's own client. */
  abstract void administer(String sql);

  /** One of the server's client programs, signed in to this server. Add arguments and start it. */
  public abstract ProcessBuilder client(String program, String... arguments);

  public int port() {
    return port;
  }

  public String user() {
    return "rowferry";
  }

  public String password() {
    return password;
  }

  /** Where one of the server's programs is, such as psql or mysqldump. */
  public Path program(String name) {
    return software.find(name);
  }

  /** A new, empty database. */
  public Database createDatabase() {
    String name = "db" + databases.incrementAndGet();
    administer("CREATE DATABASE " + name);
    return new Database(
        name, "jdbc:" + scheme + "://" + Ports.HOST + ":" + port + "/" + name, user(), password);
  }

  public void dropDatabase(Database database) {
    administer("DROP DATABASE " + database.name());
  }

  /** Kills the server, and returns when it has recovered on the same port and data. */
  public synchronized void crashAndRestart() {
    requireNonNull(process).kill();
    launch();
  }

  @Override
  public synchronized void close() {
    if (process != null) {
      process.stop(Duration.ofSeconds(10));
    }
    Folders.delete(folder);
  }

  final synchronized void launch() {
    ProcessBuilder command = new ProcessBuilder(serverCommand()).directory(folder.toFile());
    process = new ServerProcess(scheme, command, folder.resolve("server.log"), stopSignal, folder);
    process.awaitReady(this::isReady);
  }

  private boolean isReady() {
    if (!Ports.answers(port)) {
      return false;
    }
    try {
      administer("SELECT 1");
      return true;
    } catch (NotInstalledException e) {
      throw e;
    } catch (ServerException stillStarting) {
      return false;
    }
  }
}
