package io.rowferry.benchmark;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.rowferry.servers.Database;
import io.rowferry.servers.Ports;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.Programs;
import java.util.List;
import java.util.stream.Stream;

/** A table in a database of its own. */
record PostgresTable(PostgresServer server, Database database, String name)
    implements ScenarioEndpoint {

  static PostgresTable create(PostgresServer server, String name, String... statements) {
    PostgresTable table = new PostgresTable(server, server.createDatabase(), name);
    Stream.of(statements).forEach(table::run);
    return table;
  }

  ProcessBuilder psql(String sql) {
    return server.client("psql", "-XAtq", "-d", database.name(), "-c", sql);
  }

  String uri() {
    return "postgres://%s:%s@%s:%d/%s"
        .formatted(
            database.user(), database.password(), Ports.HOST, server.port(), database.name());
  }

  /** A pipeline that copies this one's whole database. */
  List<ProcessBuilder> dumpInto(PostgresTable sink) {
    return List.of(
        server.client("pg_dump", database.name()),
        sink.server.client("psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-d", sink.database.name()));
  }

  @Override
  public String checksum() {
    return run("SELECT count(*), sum(hashtextextended(t::text, 0)) FROM " + name + " t");
  }

  /** Also takes a checkpoint, so that the next contender does not pay for dirty pages. */
  @Override
  public void reset() {
    run("TRUNCATE " + name);
    run("CHECKPOINT");
  }

  /** Replaces the database with an empty one of the same name. */
  void dropEverything() {
    String name = database.name();
    Programs.run(
        server.client(
            "psql",
            "-Xq",
            "-d",
            "postgres",
            "-c",
            "DROP DATABASE " + name + " (FORCE)",
            "-c",
            "CREATE DATABASE " + name,
            "-c",
            "CHECKPOINT"));
  }

  @CanIgnoreReturnValue
  String run(String sql) {
    return Programs.run(psql(sql)).strip();
  }
}
