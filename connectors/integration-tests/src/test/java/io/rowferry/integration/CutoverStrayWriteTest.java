package io.rowferry.integration;

import static io.rowferry.testkit.FollowedDatabases.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.FollowedDatabases;
import io.rowferry.workflows.cutover.CutoverOptions;
import io.rowferry.workflows.cutover.CutoverResult;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Writes during a cutover that the follower does not see. None of them ends in a safe answer. */
class CutoverStrayWriteTest {
  private static final CutoverOptions FENCE = new CutoverOptions(true, false, List.of(), 60, 60);
  private static final String[] ITEMS = {
    "CREATE TABLE items (id int PRIMARY KEY, n int)", "INSERT INTO items VALUES (1, 1), (2, 2)"
  };
  private static final String[] PARTITIONED = {
    ITEMS[0] + " PARTITION BY HASH (id) PARTITIONS 2", ITEMS[1]
  };
  private static final String IDS = "SELECT id FROM items ORDER BY id";
  private static final String STRAY = "UPDATE items SET n = 9 WHERE id = 1";

  @Test
  void theTargetRefusesOtherWritersOnceItsRowsAreCompared() throws Exception {
    try (FollowedDatabases live = new FollowedDatabases(postgres(), postgres(), ITEMS)) {
      assertDiffers(
          live.cutOver(
              FENCE,
              beforeThePause(
                  () ->
                      live.target.execute(
                          "ALTER TABLE items DISABLE TRIGGER ALL",
                          STRAY,
                          "ALTER TABLE items ENABLE TRIGGER ALL"))));
      live.target.execute("UPDATE items SET n = 1 WHERE id = 1");

      CutoverResult result =
          live.cutOver(
              FENCE,
              beforeThePause(
                  () -> {
                    assertThatThrownBy(() -> live.target.execute(STRAY))
                        .hasMessageContaining("Rowferry has fenced");
                    live.source.execute("INSERT INTO items VALUES (3, 3)");
                  }));
      assertThat(result.safe()).as("%s", result).isTrue();
      assertThat(result.recheckedKeys()).isOne();
      assertThat(column(live.target, "SELECT n FROM items ORDER BY id"))
          .containsExactly("1", "2", "3");
      assertThat(column(live.target, "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal"))
          .isEmpty();
    }
  }

  @Tag("long")
  @Test
  void aTruncateInAMySqlTargetIsFound() throws Exception {
    try (FollowedDatabases live = new FollowedDatabases(postgres(), mysql(), ITEMS)) {
      assertDiffers(
          live.cutOver(
              FENCE,
              beforeThePause(
                  () -> {
                    assertThatThrownBy(() -> live.target.execute(STRAY))
                        .hasMessageContaining("Rowferry has fenced");
                    live.target.execute("TRUNCATE items");
                    live.source.execute("INSERT INTO items VALUES (3, 3)");
                  })));
      live.target.execute("INSERT INTO items VALUES (1, 1), (2, 2)");

      CutoverResult result = live.cutOver(FENCE);
      assertThat(result.safe()).as("%s", result).isTrue();
      assertThat(column(live.target, "SHOW TRIGGERS")).isEmpty();
    }
  }

  @Tag("long")
  @Test
  void soIsATruncatedPartition() throws Exception {
    try (FollowedDatabases live = new FollowedDatabases(mysql(), mysql(), PARTITIONED)) {
      assertDiffers(
          live.cutOver(
              FENCE,
              beforeThePause(
                  () -> live.target.execute("ALTER TABLE items TRUNCATE PARTITION p0"))));
    }
  }

  @Tag("long")
  @Test
  void aTargetThatCannotBeFencedIsComparedWholeInThePause() throws Exception {
    Database target = mysql();
    String user = "user_" + target.name();
    target.execute(
        "CREATE USER " + user + " IDENTIFIED BY 'secret'",
        "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, ALTER, INDEX, REFERENCES, LOCK TABLES ON %s.* TO %s"
            .formatted(target.name(), user));
    try (FollowedDatabases live =
        new FollowedDatabases(
            postgres(), new Database(target.name(), target.url(), user, "secret"), ITEMS)) {
      assertDiffers(live.cutOver(FENCE, beforeThePause(() -> target.execute(STRAY))));
      target.execute("UPDATE items SET n = 1 WHERE id = 1");

      CutoverResult result = live.cutOver(FENCE);
      assertThat(result.safe()).as("%s", result).isTrue();
      assertThat(result.recheckedKeys()).isEqualTo(2);
    }
  }

  @Test
  void ddlInAMySqlSourceWaitsFromTheLastLookAtItsLogUntilTheDecision() throws Exception {
    try (FollowedDatabases live = new FollowedDatabases(mysql(), postgres(), PARTITIONED)) {
      CutoverResult result = cutOverWith(live, () -> assertMySqlDdlWaits(live.source));
      assertThat(result.safe()).as("%s", result).isTrue();
      assertThat(column(live.source, IDS)).containsExactly("1", "2");

      live.source.execute("TRUNCATE items");
      assertThat(column(live.target, IDS)).containsExactly("1", "2");
    }
  }

  @Tag("long")
  @Test
  void soDoesDdlInAMariaDbSourceAndInAMySqlTarget() throws Exception {
    try (FollowedDatabases live =
        new FollowedDatabases(
            TestServers.mariadbWithLog().createDatabase(), mysql(), PARTITIONED)) {
      CutoverResult result =
          cutOverWith(
              live,
              () -> {
                assertMySqlDdlWaits(live.source);
                assertMySqlDdlWaits(live.target);
              });
      assertThat(result.safe()).as("%s", result).isTrue();
      assertThat(column(live.target, IDS)).containsExactly("1", "2");
    }
  }

  @Tag("long")
  @Test
  void soDoesDdlInPostgres() throws Exception {
    try (FollowedDatabases live =
        new FollowedDatabases(
            postgres(),
            postgres(),
            ITEMS[0] + " PARTITION BY RANGE (id)",
            "CREATE TABLE low PARTITION OF items FOR VALUES FROM (0) TO (10)",
            ITEMS[1])) {
      CutoverResult result =
          cutOverWith(
              live,
              () -> {
                for (Database side : List.of(live.source, live.target)) {
                  for (String ddl :
                      List.of(
                          "DROP TABLE low",
                          "ALTER TABLE items ALTER n TYPE int USING 0",
                          "CREATE TABLE high (LIKE items); ALTER TABLE items ATTACH PARTITION high FOR VALUES FROM (10) TO (20)")) {
                    assertThatThrownBy(() -> side.execute("SET lock_timeout = 50", ddl))
                        .hasMessageContaining("lock timeout");
                  }
                }
              });
      assertThat(result.safe()).as("%s", result).isTrue();
    }
  }

  @Tag("long")
  @Test
  void aCutoverThatHasLostItsLocksBeginsAgain() throws Exception {
    try (FollowedDatabases live = new FollowedDatabases(postgres(), postgres(), ITEMS)) {
      List<String> said = new ArrayList<>();
      CutoverResult result =
          cutOverWith(
              live,
              said::add,
              () ->
                  live.source.execute(
                      "SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE relation = 'items'::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"));
      assertThat(result.safe()).as("%s", result).isTrue();
      assertThat(said).filteredOn(line -> line.startsWith("Raising")).hasSize(2);
    }
  }

  @Tag("long")
  @Test
  void movingAMySqlTargetsCounterIsNotTakenForSomeoneElsesDdl() throws Exception {
    try (FollowedDatabases live =
        new FollowedDatabases(
            mysql(), mysql(), ITEMS[0].replace("PRIMARY", "AUTO_INCREMENT PRIMARY"), ITEMS[1])) {
      long before = ddlOfTheServer(live.target);
      List<String> said = new ArrayList<>();
      CutoverResult result =
          live.cutOver(
              FENCE,
              beforeThePause(
                      () ->
                          live.source.execute(
                              "BEGIN", "INSERT INTO items VALUES (50, 0)", "ROLLBACK"))
                  .andThen(said::add));
      assertThat(result.safe()).as("%s", result).isTrue();
      live.target.execute("INSERT INTO items (n) VALUES (0)");
      assertThat(column(live.target, IDS)).containsExactly("1", "2", "51");
      assumeThat(ddlOfTheServer(live.target) - before).as("no other test has run DDL").isOne();
      assertThat(said).noneMatch(line -> line.startsWith("Comparing all rows again"));
    }
  }

  private static long ddlOfTheServer(Database database) throws SQLException {
    long count = 0;
    try (Connection connection = database.connect();
        var rows =
            connection
                .createStatement()
                .executeQuery(
                    "SHOW GLOBAL STATUS WHERE variable_name IN ('Com_alter_table', 'Com_truncate')")) {
      while (rows.next()) {
        count += rows.getLong(2);
      }
    }
    return count;
  }

  private static void assertMySqlDdlWaits(Database database) {
    for (String ddl : List.of("ALTER TABLE items TRUNCATE PARTITION p0", "TRUNCATE items")) {
      assertThatThrownBy(() -> database.execute("SET lock_wait_timeout = 1", ddl))
          .hasMessageContaining("Lock wait timeout");
    }
  }

  private static CutoverResult cutOverWith(FollowedDatabases live, Work duringTheDecision)
      throws SQLException {
    return cutOverWith(live, line -> {}, duringTheDecision);
  }

  /** Cuts over, and runs the work once, while the decision waits for a lock that the test holds. */
  private static CutoverResult cutOverWith(
      FollowedDatabases live, Consumer<String> phases, Work duringTheDecision) throws SQLException {
    try (Connection delay = live.target.connect()) {
      delay.setAutoCommit(false);
      delay.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      AtomicReference<CompletableFuture<Void>> done = new AtomicReference<>();
      CutoverResult result =
          live.cutOver(
              FENCE,
              beforeThePause(
                      () -> {
                        if (done.get() == null) {
                          delay
                              .createStatement()
                              .execute(
                                  "SELECT 1 FROM rowferry_ledger WHERE scope = 'live migrations' AND kind = 'state' FOR UPDATE");
                          done.set(
                              CompletableFuture.runAsync(
                                  () ->
                                      unchecked(
                                          () -> atTheDecision(live, delay, duringTheDecision)),
                                  work -> new Thread(work).start()));
                        }
                      })
                  .andThen(phases));
      assertThat(done.get()).succeedsWithin(FollowedDatabases.LIMIT);
      return result;
    }
  }

  private static void atTheDecision(FollowedDatabases live, Connection delay, Work work)
      throws SQLException {
    try {
      // The follower's report waits for the same lock, with FOR SHARE, and may be first in the
      // queue.
      String waiting =
          live.target.url().startsWith("jdbc:postgresql:")
              ? "SELECT pid FROM pg_stat_activity, unnest(pg_blocking_pids(pid)) blocker WHERE right(query, 10) = 'FOR UPDATE' AND %s = ANY (blocker || pg_blocking_pids(blocker))"
                  .formatted(backend(delay))
              : "SELECT id FROM information_schema.processlist WHERE db = database() AND info LIKE '%live migrations%FOR UPDATE'";
      await().atMost(FollowedDatabases.LIMIT).until(() -> !column(live.target, waiting).isEmpty());
      work.run();
    } finally {
      delay.rollback();
    }
  }

  private static String backend(Connection connection) throws SQLException {
    try (var pid = connection.createStatement().executeQuery("SELECT pg_backend_pid()")) {
      pid.next();
      return pid.getString(1);
    }
  }

  private interface Work {
    void run() throws SQLException;
  }

  private static Consumer<String> beforeThePause(Work work) {
    return line -> {
      if (line.startsWith("Raising")) {
        unchecked(work);
      }
    };
  }

  private static void unchecked(Work work) {
    try {
      work.run();
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  private static void assertDiffers(CutoverResult result) {
    assertThat(result.safe()).isFalse();
    assertThat(result.blockers().toString()).contains("rows differ");
  }

  private static Database postgres() {
    return TestServers.postgres().createDatabase();
  }

  private static Database mysql() {
    return TestServers.mysql().createDatabase();
  }
}
