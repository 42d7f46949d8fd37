package io.rowferry.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class LocalServersTest {
  @Test
  void postgresKeepsItsDataThroughACrashAndChecksPasswords() {
    PostgresServer server = TestServers.postgres();
    String name = server.createDatabase().name();
    Programs.run(server.client("psql", name, "-c", "CREATE TABLE t AS SELECT 42 AS n"));

    server.crashAndRestart();

    ProcessBuilder query = server.client("psql", name, "-Atc", "SELECT n FROM t");
    assertThat(Programs.run(query)).isEqualTo("42\n");
    query.environment().put("PGPASSWORD", "wrong");
    assertThatThrownBy(() -> Programs.run(query)).hasMessageContaining("password authentication");
  }

  @Test
  void mysqlKeepsItsDataThroughACrashAndChecksPasswords() {
    MysqlServer server = TestServers.mysql();
    String name = server.createDatabase().name();
    Programs.run(server.client("mysql", name, "-e", "CREATE TABLE t AS SELECT 42 AS n"));

    server.crashAndRestart();

    ProcessBuilder query = server.client("mysql", name, "-NBe", "SELECT n FROM t");
    assertThat(Programs.run(query)).isEqualTo("42\n");
    query.environment().put("MYSQL_PWD", "wrong");
    assertThatThrownBy(() -> Programs.run(query)).hasMessageContaining("Access denied");
  }

  @Test
  void temporalKeepsItsWorkflowsThroughACrash() {
    TemporalServer server = TestServers.temporal();
    Programs.run(server.client("workflow", "start", "--type", "T", "-t", "queue", "-w", "kept"));

    server.crashAndRestart();

    assertThat(Programs.run(server.client("workflow", "describe", "-w", "kept"))).contains("queue");
  }
}
