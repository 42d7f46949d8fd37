package io.rowferry.servers;

import java.nio.file.Path;
import java.util.List;

/** PgBouncer in transaction mode, in front of every database of a PostgreSQL server. */
public final class PgBouncerServer implements AutoCloseable {
  private static final Software SOFTWARE =
      new Software(
          "pgbouncer",
          "pgbouncer",
          List.of("pgbouncer"),
          "Install PgBouncer and put pgbouncer on the PATH.",
          DebianPackages::unpack);
  private static final String CONFIGURATION =
      """
      [databases]
      * = host=%1$s port=%2$d
      [pgbouncer]
      listen_addr = %1$s
      listen_port = %3$d
      unix_socket_dir =
      auth_type = scram-sha-256
      auth_file = users.txt
      auth_user = %4$s
      pool_mode = transaction
      """;

  private final int port = Ports.free();
  private final Path folder;
  private final ServerProcess process;

  private PgBouncerServer(PostgresServer postgres, String... settings) {
    Path program = SOFTWARE.find(SOFTWARE.program());
    folder = Folders.temporary("pgbouncer");
    Folders.write(
        folder.resolve("users.txt"),
        "\"%s\" \"%s\"\n".formatted(postgres.user(), postgres.password()));
    Folders.write(
        folder.resolve("pgbouncer.ini"),
        CONFIGURATION.formatted(Ports.HOST, postgres.port(), port, postgres.user())
            + String.join("\n", settings)
            + "\n");
    List<String> command = Programs.unprivileged(program);
    command.add("pgbouncer.ini");
    Programs.handOver(folder);
    process =
        new ServerProcess(
            "pgbouncer",
            new ProcessBuilder(command).directory(folder.toFile()),
            folder.resolve("server.log"),
            "QUIT",
            folder);
    process.awaitReady(() -> Ports.answers(port));
  }

  /** Each setting is {@code name=value}, as in {@code server_round_robin=1}. */
  public static PgBouncerServer start(PostgresServer postgres, String... settings) {
    return new PgBouncerServer(postgres, settings);
  }

  /** The same database and account, reached through this pooler. */
  public Database inFrontOf(Database database) {
    return new Database(
        database.name(),
        "jdbc:postgresql://" + Ports.HOST + ":" + port + "/" + database.name(),
        database.user(),
        database.password());
  }

  @Override
  public void close() {
    process.kill();
    Folders.delete(folder);
  }
}
