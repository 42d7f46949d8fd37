package io.rowferry.benchmark;

import io.rowferry.servers.Database;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.Programs;
import java.util.stream.Stream;

/** A table in a database of its own. */
record PostgresTable(PostgresServer server, Database database, String name) implements Side {

  static PostgresTable create(PostgresServer server, String name, String... statements) {
    PostgresTable table = new PostgresTable(server, server.createDatabase(), name);
    Stream.of(statements).forEach(table::run);
    return table;
  }

  ProcessBuilder psql(String sql) {
    return server.client("psql", "-XAtq", "-d", database.name(), "-c", sql);
  }

  @Override
  public String checksum() {
    return run("SELECT count(*), sum(hashtextextended(t::text, 0)) FROM " + name + " t");
  }

  /** With a checkpoint, so that nobody pays for the pages that another left dirty. */
  @Override
  public void reset() {
    run("TRUNCATE " + name);
    run("CHECKPOINT");
  }

  private String run(String sql) {
    return Programs.run(psql(sql)).strip();
  }
}
