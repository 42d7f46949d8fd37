package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rowferry.servers.Database;
import io.rowferry.servers.DatabaseServer;
import io.rowferry.servers.MariadbServer;
import io.rowferry.servers.MysqlServer;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tests a replica as the source. It has the same tables as its primary, but does not show the
 * primary's open transactions.
 */
class ReplicaAsSourceTest {
  private static final String[] TABLE = {
    "CREATE TABLE s(id int PRIMARY KEY)", "INSERT INTO s VALUES (1000), (2000)"
  };

  @Test
  void aStandbyIsNotCopiedOntoItsPrimaryButOntoAClone() throws SQLException {
    try (PostgresServer server = TestServers.orSkip(() -> PostgresServer.start("fsync=off"))) {
      Db primary = SqlEngine.POSTGRES.on(server.createDatabase()).run(TABLE);
      primary.run("CREATE USER app PASSWORD 'p'", "GRANT ALL ON s TO app");
      try (PostgresServer following = server.startStandby();
          PostgresServer promoted = server.startStandby()) {
        Db standby = on(following, primary);
        Db clone =
            on(promoted, primary).run("SELECT pg_promote()", "DELETE FROM s WHERE id = 1000");

        assertRefused(standby, primary);
        assertRefused(standby.as("app", "p"), primary.as("app", "p"));
        assertThat(Copy.of(standby, primary, "s").verify().equal()).isTrue();
        Copy.of(standby, primary, "s").with("sink.table", "other").runVerified();
        assertLateCommitArrives(primary, standby);

        Copy.of(standby, clone, "s").run();
        assertThat(clone.all("s")).containsExactly("1", "1000", "2000", "3000");
        clone.run("DELETE FROM s WHERE id > 1");
        Copy.of(clone, primary, "s").run();
        assertThat(primary.all("s")).containsExactly("1");
      }
    }
  }

  @Test
  @Tag("long")
  void aSubscriberIsNotCopiedOntoItsPublisher() throws SQLException {
    try (PostgresServer one = TestServers.orSkip(() -> PostgresServer.start("fsync=off"));
        PostgresServer other = PostgresServer.start("fsync=off")) {
      Db publisher = SqlEngine.POSTGRES.on(one.createDatabase()).run(TABLE);
      publisher.run("CREATE PUBLICATION p FOR TABLE s");
      Db subscriber =
          SqlEngine.POSTGRES
              .on(other.createDatabase())
              .run(
                  TABLE[0],
                  "CREATE SUBSCRIPTION s CONNECTION 'host=127.0.0.1 port=%d dbname=%s user=%s password=%s' PUBLICATION p"
                      .formatted(
                          one.port(), publisher.database().name(), one.user(), one.password()));

      assertRefused(subscriber, publisher);
      assertLateCommitArrives(publisher, subscriber);
    }
  }

  @Test
  void aMySqlReplicaIsNotCopiedOntoItsPrimaryUntilItIsDetached() throws SQLException {
    try (MysqlServer one = TestServers.orSkip(() -> MysqlServer.start("server-id=1"));
        MysqlServer other = MysqlServer.start("server-id=2")) {
      assertRefusedUntilDetached(
          SqlEngine.MYSQL,
          one,
          other,
          "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, SOURCE_USER = '%s', SOURCE_PASSWORD = '%s', GET_SOURCE_PUBLIC_KEY = 1, SOURCE_AUTO_POSITION = 0");
    }
  }

  @Test
  @Tag("long")
  void aMariaDbReplicaIsNotCopiedOntoItsPrimaryUntilItIsDetached() throws SQLException {
    try (MariadbServer one =
            TestServers.orSkip(() -> MariadbServer.start("server-id=1", "log-bin=log"));
        MariadbServer other = MariadbServer.start("server-id=2")) {
      assertRefusedUntilDetached(
          SqlEngine.MARIADB,
          one,
          other,
          "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %d, MASTER_USER = '%s', MASTER_PASSWORD = '%s'");
    }
  }

  private static void assertRefusedUntilDetached(
      SqlEngine engine, DatabaseServer one, DatabaseServer other, String follow)
      throws SQLException {
    // A replica takes a password of at most 32 characters.
    Db primary = engine.on(one.createDatabase()).run(TABLE);
    primary.run(
        "CREATE USER app IDENTIFIED BY 'p'",
        "GRANT ALL ON " + primary.database().name() + ".* TO app",
        "CREATE USER follower IDENTIFIED BY 'p'",
        "GRANT REPLICATION SLAVE ON *.* TO follower");
    Db replica = on(other, primary);
    new Database(
            "", replica.database().url().replaceFirst("\\w+$", ""), other.user(), other.password())
        .execute(follow.formatted(one.port(), "follower", "p"), "START REPLICA");

    assertRefused(replica, primary);
    eventually(() -> replica.as("app", "p").all("s"));
    assertRefused(replica.as("app", "p"), primary);
    assertRefused(replica.as("app", "p"), primary.as("app", "p"));
    replica.run("SET GLOBAL read_only = ON");
    assertLateCommitArrives(primary, replica);

    replica.run("STOP REPLICA");
    assertRefused(replica, primary);
    replica.run("RESET REPLICA ALL", "SET GLOBAL read_only = OFF", "DELETE FROM s WHERE id > 1");
    Copy.of(replica, primary, "s").run();
    assertThat(primary.all("s")).containsExactly("1");
  }

  private static void assertRefused(Db replica, Db primary) {
    awaitEqual(replica, primary);
    assertThat(Copy.of(replica, primary, "s").with("verify", true).failure())
        .contains("onto itself", "replica of the sink");
    assertThat(primary.all("s")).contains("1000", "2000");
  }

  private static void assertLateCommitArrives(Db primary, Db replica) throws SQLException {
    Db sink = SqlEngine.SQLITE.create();
    Copy copy =
        Copy.of(replica, sink, "s")
            .with("mode", "incremental")
            .with("incremental.watermarkColumn", "id");
    try (Connection late = primary.connect();
        Statement statement = late.createStatement()) {
      late.setAutoCommit(false);
      statement.execute("INSERT INTO s VALUES (1)");
      primary.run("INSERT INTO s VALUES (3000)");
      awaitEqual(replica, primary);
      assertThat(copy.run().warnings()).anyMatch(text -> text.contains("does not move"));
      late.commit();
    }
    awaitEqual(replica, primary);
    copy.run();
    assertThat(sink.all("s")).containsExactly("1", "1000", "2000", "3000");
  }

  private static void awaitEqual(Db replica, Db primary) {
    eventually(() -> assertThat(replica.all("s")).isEqualTo(primary.all("s")));
  }

  private static void eventually(Runnable check) {
    await().atMost(Duration.ofMinutes(1)).ignoreExceptions().untilAsserted(check::run);
  }

  private static Db on(DatabaseServer server, Db original) {
    Database database = original.database();
    return new Db(
        original.dialect(),
        new Database(
            database.name(),
            database.url().replaceFirst(":\\d+/", ":" + server.port() + "/"),
            server.user(),
            server.password()));
  }
}
