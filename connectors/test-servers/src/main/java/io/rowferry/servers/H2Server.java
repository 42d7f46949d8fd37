package io.rowferry.servers;

import java.nio.file.Path;

/** H2 in a process of its own, with one database on disk. */
public final class H2Server implements AutoCloseable {
  private final Path folder = Folders.temporary("h2");
  private final int port = Ports.free();
  private final ServerProcess process;

  public H2Server(Jars jars) {
    ProcessBuilder command =
        jars.java(
            "-Dh2.bindAddress=" + Ports.HOST,
            "org.h2.tools.Server",
            "-tcp",
            "-tcpPort",
            String.valueOf(port),
            "-ifNotExists",
            "-baseDir",
            folder.toString());
    process = new ServerProcess("H2", command, folder.resolve("server.log"), "KILL", folder);
    process.awaitReady(() -> Ports.answers(port));
  }

  /** The first connection makes it, with this account. */
  public Database database() {
    return new Database(
        "db",
        "jdbc:h2:tcp://" + Ports.HOST + ":" + port + "/db;DB_CLOSE_DELAY=-1",
        "sa",
        folder.getFileName().toString());
  }

  @Override
  public void close() {
    process.kill();
    Folders.delete(folder);
  }
}
