package io.rowferry.servers;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** MongoDB with no accounts: standalone, or the only member of a replica set. */
public final class MongoServer implements AutoCloseable {
  private static final Software SERVER =
      new Software(
          "mongodb-8",
          "mongod",
          List.of("mongodb=8"),
          "Install MongoDB and put mongod on the PATH.");
  private static final Software TOOLS =
      new Software(
          "mongo-tools",
          "mongodump",
          List.of("mongo-tools"),
          "Install MongoDB's database tools and put mongodump on the PATH.");

  private final Path mongod = SERVER.find("mongod");
  private final Path folder = Folders.temporary("mongodb");
  private final int port = Ports.free();
  private final AtomicInteger databases = new AtomicInteger();
  private final List<String> options;
  private ServerProcess process;

  private MongoServer(List<String> options) {
    this.options = options;
    process = launch();
  }

  /** Each option is one of mongod's, as in {@code --wiredTigerCacheSizeGB=1}. */
  public static MongoServer start(String... options) {
    return new MongoServer(List.of(options));
  }

  /** Returns once the member is the primary. */
  public static MongoServer startReplicaSet() {
    MongoServer server = new MongoServer(List.of("--replSet=rowferry"));
    MongoCommand.send(server.port, "replSetInitiate");
    server.process.awaitReady(server::takesWrites);
    return server;
  }

  /** Where one of the database tools is, such as mongodump. */
  public static Path tool(String name) {
    return TOOLS.find(name);
  }

  /** Host and port. */
  public String address() {
    return Ports.HOST + ":" + port;
  }

  /** A new, empty database. It has no user and no password. */
  public Database createDatabase() {
    String name = "db" + databases.incrementAndGet();
    return new Database(name, "mongodb://" + address() + "/" + name, "", "");
  }

  /** Kills the server, and returns when it has recovered on the same port and data. */
  public synchronized void crashAndRestart() {
    process.kill();
    process = launch();
    process.awaitReady(this::takesWrites);
  }

  @Override
  public synchronized void close() {
    process.kill();
    Folders.delete(folder);
  }

  private boolean takesWrites() {
    return MongoCommand.send(port, "hello").contains("isWritablePrimary\0\1");
  }

  private ServerProcess launch() {
    ProcessBuilder command =
        new ProcessBuilder(
            mongod.toString(),
            "--dbpath=" + folder,
            "--bind_ip=" + Ports.HOST,
            "--port=" + port,
            "--nounixsocket");
    command.command().addAll(options);
    ServerProcess started =
        new ServerProcess("MongoDB", command, folder.resolve("server.log"), "KILL", folder);
    started.awaitReady(() -> Ports.answers(port));
    return started;
  }
}
