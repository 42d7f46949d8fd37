package io.rowferry.integration;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;
import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.follow.LiveState;
import io.rowferry.activities.follow.LiveStatus;
import io.rowferry.activities.local.LocalCutover;
import io.rowferry.activities.step.Attempt;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.Following;
import io.rowferry.testkit.Migrate;
import io.rowferry.workflows.migration.MigrationPhase;
import io.rowferry.workflows.migration.MigrationSummary;
import io.rowferry.workflows.migration.RetainedLog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A migration that follows its source has every change exactly once, however it is interrupted. */
class FollowTest {
  private static final String[] BANK = {"SELECT * FROM accounts", "SELECT * FROM journal"};
  private static final String SLOTS =
      "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()";

  private final List<Db> postgresDatabases = new ArrayList<>();

  /** The tests share one server, which has only a few slots. */
  @AfterEach
  void dropSlots() {
    postgresDatabases.forEach(FollowTest::dropSlotsOf);
  }

  @ParameterizedTest
  @CsvSource({"postgres,postgres"})
  void anInterruptedLoadKeepsItsChunksAndMissesNoChange(String from, String to) {
    Db source = bank(from);
    Db target = create(to);
    Migrate migrate = Migrate.of(source, target).with("chunkRows", 100).with("jobs", 2);
    Transfers transfers = new Transfers(source);
    Following.interruptAfter(migrate, 8);
    try (Following following = Following.start(migrate)) {
      try (transfers) {
        following.streaming().until(() -> following.status().applied() > 50);
      }
      following.untilEqual(source, target, BANK);
      assertThat(following.chunks()).isLessThan(20);
      assertThat(following.report().summary().verdict()).isEqualTo(MigrationSummary.Verdict.OK);
      assertThat(following.report().summary().verification()).isNotNull();
    }
    source.run("DELETE FROM journal WHERE amount < 5", "UPDATE accounts SET id = 0 WHERE id = 7");
    try (Following following = Following.start(migrate)) {
      following.untilEqual(source, target, BANK);
      assertThat(following.chunks()).isZero();
    }
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({
    "postgres,mysql",
    "postgres,mariadb",
    "mysql,postgres",
    "mysql,mysql",
    "mysql,mariadb",
    "mariadb,postgres",
    "mariadb,mysql",
    "mariadb,mariadb"
  })
  void everyOtherPairFollowsToo(String from, String to) {
    anInterruptedLoadKeepsItsChunksAndMissesNoChange(from, to);
  }

  /** The view is tested on the rows, which the source has changed since the load. */
  @Test
  void translationsAreTestedOnEqualRowsAfterTheSnapshotIsLost() {
    Db source =
        bank("mysql")
            .run(
                "CREATE VIEW rich AS SELECT id, balance FROM accounts WHERE balance > 1000",
                "CREATE TABLE Notes (ID int PRIMARY KEY, `Day` date, Body text)");
    Db target = create("postgres");
    Migrate migrate =
        Migrate.of(source, target).with("zeroDatesToNull", true).with("stripNuls", true);
    Transfers transfers = new Transfers(source);
    Following.interruptAt(migrate, MigrationPhase.CONSTRAINTS);
    try (Following following = Following.start(migrate)) {
      try (transfers) {
        following.streaming();
      }
      source.run("INSERT INTO Notes VALUES (1, '0000-00-00', 'a\\0b')");
      following.until(() -> target.all("notes").equals(List.of("1|<null>|ab")));
      following.untilEqual(source, target, BANK[0], BANK[1], "SELECT * FROM rich");
      assertThat(following.report().manual()).isEmpty();
    }
    assertThat(Migrate.of(source, target).with("follow", true).failure())
        .contains("begun with other type or value rules");
    assertThat(Migrate.of(source, target).failure()).contains("was begun with --follow");
  }

  @ParameterizedTest
  @CsvSource({"postgres", "mysql"})
  void theTargetsTriggersDoNotFireASecondTime(String engine) {
    Db source =
        create(engine)
            .run("CREATE TABLE orders (id int PRIMARY KEY)", "CREATE TABLE audit (id int)");
    if (engine.equals("postgres")) {
      source.run(
          "ALTER TABLE audit REPLICA IDENTITY FULL",
          "CREATE TABLE parts (id int PRIMARY KEY REFERENCES orders ON DELETE CASCADE) PARTITION BY RANGE (id)",
          "CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (10)");
    } else {
      source.run("CREATE TABLE parts (id int PRIMARY KEY)");
    }
    source.logInserts("orders", "audit").run("INSERT INTO orders VALUES (1)");
    Db target = create(engine);
    try (Following following = Following.start(Migrate.of(source, target)).streaming()) {
      source.run("INSERT INTO orders VALUES (2)", "INSERT INTO parts VALUES (2)");
      following.untilEqual(source, target, "SELECT * FROM parts");
      assertThat(target.all("audit")).containsExactly("1", "2");
      assertThat(following.report().manual()).isEmpty();
    }
  }

  @Test
  void everyProblemIsNamedBeforeAnythingChanges() {
    Db source =
        create("postgres")
            .run("CREATE TABLE no_key (id int)", "CREATE UNLOGGED TABLE cache (id int PRIMARY KEY)")
            .logInserts("cache", "no_key");
    source.run(
        "ALTER TABLE cache ENABLE ALWAYS TRIGGER "
            + source.rows("SELECT tgname FROM pg_trigger").get(0));
    Db target = create("postgres");
    Migrate migrate = Migrate.of(source, target).with("follow", true);

    assertThat(migrate.failure())
        .contains("nothing was changed", "no_key REPLICA IDENTITY FULL", "cache SET LOGGED")
        .contains("is enabled ALWAYS or REPLICA");
    assertThat(migrate.assess().notes())
        .anyMatch(note -> note.contains("SET LOGGED"))
        .anyMatch(note -> note.contains("max_slot_wal_keep_size"));
    assertThat(target.tables()).isEmpty();
    assertThat(source.rows(SLOTS + " UNION ALL SELECT pubname FROM pg_publication")).isEmpty();

    Migrate.of(source, target).run();
    assertThat(migrate.failure()).contains("has finished without --follow");
  }

  @Test
  void aSecondFollowerTakesOverAndALostSlotIsRecoveredByAReload() {
    Db source = bank("postgres");
    Db target = create("postgres");
    Migrate migrate = Migrate.of(source, target);
    try (Following first = Following.start(migrate).streaming()) {
      Transfers transfers = new Transfers(source);
      try (Following second = Following.start(migrate)) {
        try (transfers) {
          assertThat(first.failure()).contains("Another follower has taken this migration over");
        }
        second.untilEqual(source, target, BANK);
      }
    }

    dropSlotsOf(source);
    source.run("UPDATE accounts SET balance = 0 WHERE id < 10");
    try (Following lost = Following.start(migrate)) {
      assertThat(lost.failure()).contains("lost its place in the log", "--reload '*'");
    }
    try (Following again = Following.start(migrate.with("reload", "*")).streaming()) {
      source.run("INSERT INTO journal VALUES (1, 1)");
      again.untilEqual(source, target, BANK);
    }
  }

  @Test
  void retainedLogIsShownAndAnnouncedWhetherAFollowerRunsOrNot() throws IOException {
    List<String> calls = new CopyOnWriteArrayList<>();
    HttpServer webhook =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    webhook.createContext(
        "/",
        exchange -> {
          calls.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    webhook.start();
    Db source = create("postgres").run("CREATE TABLE t (id int PRIMARY KEY)");
    Db target = create("postgres");
    Migrate migrate = Migrate.of(source, target);
    try (ReplicationEngine engine = Copy.engine()) {
      try (Following following = Following.start(migrate).streaming()) {
        LiveStatus running = engine.following(new Attempt()).status(migrate.spec());
        assertThat(running.follower()).isNotNull();
        assertThat(running.warning()).isNull();
        following.until(() -> following.status().retainedBytes() != null);
      }
      source.fill("t", 30_000, "n");
      migrate
          .with("retainedLogWarningMb", 1)
          .with("webhook.onFailure", "http://127.0.0.1:" + webhook.getAddress().getPort());

      LiveStatus stopped = engine.following(new Attempt()).status(migrate.spec());
      assertThat(stopped.stage()).isEqualTo(LiveState.Stage.FOLLOWING);
      assertThat(stopped.follower()).isNull();
      assertThat(stopped.retainedBytes()).isGreaterThan(1 << 20);
      assertThat(calls).singleElement().asString().contains("WARNING", "threshold of 1 MB");

      target.run("INSERT INTO t VALUES (-1)", "ALTER TABLE t ADD CHECK (id <> 5)");
      try (Following refused = Following.start(migrate)) {
        assertThat(refused.failure()).contains("public.t", "5", "check");
      }
      assertThat(calls).hasSize(3);
      assertThat(calls.get(1)).contains("WARNING");
      assertThat(calls.get(2)).contains("FAILED", "public.t");
    } finally {
      webhook.stop(0);
    }
  }

  @Tag("long")
  @Test
  void theSlotOfAMigrationWhoseTargetIsGoneIsNamed() {
    Db source = create("postgres").run("CREATE TABLE t (id int PRIMARY KEY)");
    Migrate first = Migrate.of(source, create("postgres"));
    Following.interruptAt(first, MigrationPhase.LOADING);
    String slot = source.rows(SLOTS).get(0);
    assertThat(first.assess().notes()).noneMatch(note -> note.contains(slot));

    Migrate second = Migrate.of(source, create("postgres")).with("follow", true);
    assertThat(second.assess().notes()).anyMatch(note -> note.contains(slot));
    try (ReplicationEngine engine = Copy.engine()) {
      List<String> report = new LocalCutover(engine, line -> {}).cleanUp(second.spec());
      assertThat(report).hasSize(1);
      source.run(report.get(0).replaceFirst(".* Fix: ", ""));
    }
    assertThat(source.rows(SLOTS + " UNION ALL SELECT pubname FROM pg_publication")).isEmpty();
  }

  @Tag("long")
  @Test
  void theRetainedLogIsStillMeasuredWhileTheTargetIsDown() {
    Db source = create("postgres").run("CREATE TABLE t (id int PRIMARY KEY)");
    Db target = create("postgres");
    Migrate migrate = Migrate.of(source, target).with("retainedLogWarningMb", 1);
    Following.interruptAt(migrate, MigrationPhase.LOADING);
    String name = target.database().name();
    List<RetainedLog> seen = new CopyOnWriteArrayList<>();
    Attempt watcher = new Attempt();
    try (ReplicationEngine engine = Copy.engine()) {
      new Thread(
              new FutureTask<>(
                  () -> engine.following(watcher).watch(migrate.spec(), seen::add), true))
          .start();
      try {
        await().atMost(Duration.ofMinutes(1)).until(() -> !seen.isEmpty());
        source.run(
            "ALTER DATABASE " + name + " ALLOW_CONNECTIONS false",
            "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = '"
                + name
                + "'");
        source.fill("t", 30_000, "n");
        // One measurement may have begun before the outage.
        int before = seen.size() + 1;
        await().atMost(Duration.ofMinutes(1)).until(() -> seen.size() > before);
        assertThat(seen.get(before).warning()).isPresent();
      } finally {
        watcher.cancel();
        source.run("ALTER DATABASE " + name + " ALLOW_CONNECTIONS true");
      }
    }
  }

  private Db bank(String engine) {
    Db bank =
        create(engine)
            .run(
                "CREATE TABLE accounts (id int PRIMARY KEY, balance int NOT NULL)",
                "CREATE TABLE journal (account int, amount int)")
            .fill("accounts", 2000, "n, 1000");
    return engine.equals("postgres") ? bank.run("ALTER TABLE journal REPLICA IDENTITY FULL") : bank;
  }

  private Db create(String engine) {
    if (engine.equals("postgres")) {
      postgresDatabases.add(POSTGRES.create());
      return postgresDatabases.get(postgresDatabases.size() - 1);
    }
    return engine.equals("mysql")
        ? MYSQL.create()
        : new Db(MARIADB, TestServers.mariadbWithLog().createDatabase());
  }

  private static void dropSlotsOf(Db source) {
    source.run(
        "SELECT pg_terminate_backend(active_pid, 9000) FROM pg_replication_slots WHERE active AND database = current_database()",
        "SELECT pg_drop_replication_slot(slot_name) FROM (" + SLOTS + ") slots");
  }

  /** Moves money all the time. The journal has no key, so a change that is applied twice shows. */
  private static final class Transfers implements AutoCloseable {
    private final CompletableFuture<Void> writing;
    private volatile boolean closed;

    Transfers(Db bank) {
      writing = CompletableFuture.runAsync(() -> write(bank), work -> new Thread(work).start());
    }

    private void write(Db bank) {
      Random random = new Random(19);
      try (Connection connection = bank.connect();
          Statement statement = connection.createStatement()) {
        connection.setAutoCommit(false);
        while (!closed) {
          int amount = random.nextInt(20);
          for (int change : new int[] {amount, -amount}) {
            int id = 1 + random.nextInt(2000);
            statement.execute(
                "UPDATE accounts SET balance = balance + " + change + " WHERE id = " + id);
            statement.execute("INSERT INTO journal VALUES (" + id + ", " + change + ")");
          }
          connection.commit();
          LockSupport.parkNanos(20_000_000);
        }
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public void close() {
      closed = true;
      writing.join();
    }
  }
}
