package io.rowferry.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** MariaDB, with a time zone that is not UTC. conda-forge has no build of it. */
public final class MariadbServer extends DatabaseServer {
  private static final Software SOFTWARE =
      new Software(
          "mariadb",
          "mariadbd",
          List.of("mariadb-server-core", "mariadb-client-core", "mariadb-client"),
          "Install MariaDB and put mariadbd, mariadb-install-db and mariadb on the PATH.",
          DebianPackages::unpack);
  private static final List<String> DEFAULTS =
      List.of(
          "bind-address=" + Ports.HOST,
          "skip-name-resolve",
          "character-set-server=utf8mb4",
          "default-time-zone=+05:45",
          "max-connections=300");

  private final List<String> settings;

  private MariadbServer(List<String> settings) {
    super("mariadb", SOFTWARE, "KILL");
    this.settings = settings;
  }

  /** Each setting is {@code name=value}, as in {@code local-infile=OFF}. */
  public static MariadbServer start(String... settings) {
    MariadbServer server = new MariadbServer(List.of(settings));
    server.initialise();
    server.launch();
    return server;
  }

  private void initialise() {
    List<String> command = withFolders("mariadb-install-db");
    command.addAll(List.of("--skip-test-db", "--force", "--innodb-flush-log-at-trx-commit=2"));
    ProcessBuilder install = new ProcessBuilder(command);
    install.environment().put("MYSQLD_BOOTSTRAP", program("mariadbd").toString());
    Programs.run(install);
    Folders.write(
        folder.resolve("accounts.sql"),
        """
        SET sql_log_bin = 0;
        CREATE USER IF NOT EXISTS '%1$s'@'%%' IDENTIFIED BY '%2$s';
        GRANT ALL ON *.* TO '%1$s'@'%%' WITH GRANT OPTION;
        """
            .formatted(user(), password()));
  }

  @Override
  List<String> serverCommand() {
    List<String> command = withFolders("mariadbd");
    if (Programs.runsAsRoot()) {
      command.add("--user=root");
    }
    command.add("--port=" + port());
    command.add("--socket=" + folder.resolve("socket"));
    command.add("--init-file=" + folder.resolve("accounts.sql"));
    DEFAULTS.forEach(setting -> command.add("--" + setting));
    settings.forEach(setting -> command.add("--" + setting));
    return command;
  }

  private List<String> withFolders(String name) {
    Path program = program(name);
    List<String> command = new ArrayList<>(List.of(program.toString(), "--no-defaults"));
    Path unpacked = program.resolveSibling("../root/usr").normalize();
    if (Files.isDirectory(unpacked)) {
      command.add("--basedir=" + unpacked);
    }
    command.addAll(List.of("--datadir=" + folder.resolve("data"), "--tmpdir=" + folder));
    return command;
  }

  @Override
  void administer(String sql) {
    Programs.run(client("mariadb", "-e", sql));
  }

  @Override
  public ProcessBuilder client(String program, String... arguments) {
    return MysqlServer.signedIn(this, program, arguments);
  }
}
