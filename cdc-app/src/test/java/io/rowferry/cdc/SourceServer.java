package io.rowferry.cdc;

import io.rowferry.servers.Database;
import io.rowferry.servers.Folders;
import io.rowferry.servers.TestServers;
import java.util.function.Supplier;

/** The stores that the tests' streams run between. */
enum SourceServer {
  POSTGRES(() -> TestServers.postgres().createDatabase()),
  MYSQL(() -> TestServers.mysql().createDatabase()),
  MARIADB(() -> TestServers.mariadbWithLog().createDatabase()),
  MONGO(() -> TestServers.mongoReplicaSet().createDatabase()),
  SQLITE(
      () ->
          new Database(
              "main",
              "jdbc:sqlite:" + Folders.temporary("replica").resolve("replica.sqlite"),
              "",
              "")),
  /** The options are for the test's own connections, which must be configured like Rowferry's. */
  DUCKDB(
      () ->
          new Database(
              "main",
              "jdbc:duckdb:"
                  + Folders.temporary("replica").resolve("replica.duckdb")
                  + ";autoinstall_known_extensions=false;jdbc_stream_results=true",
              "",
              ""));

  @SuppressWarnings("ImmutableEnumChecker")
  private final Supplier<Database> databases;

  SourceServer(Supplier<Database> databases) {
    this.databases = databases;
  }

  Database newDatabase() {
    return databases.get();
  }
}
