package io.rowferry.integration;

import static io.rowferry.testkit.FollowedDatabases.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.FollowedDatabases;
import io.rowferry.workflows.cutover.CutoverOptions;
import io.rowferry.workflows.cutover.CutoverResult;
import java.sql.Connection;
import java.sql.SQLException;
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
    try (FollowedDatabases live =
        new FollowedDatabases(
            mysql(), mysql(), ITEMS[0] + " PARTITION BY HASH (id) PARTITIONS 2", ITEMS[1])) {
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
  void aTruncateInAMySqlSourceAfterTheLastLookAtItsLogIsFound() throws Exception {
    try (FollowedDatabases live = new FollowedDatabases(mysql(), postgres(), ITEMS);
        Connection delay = live.target.connect()) {
      delay.setAutoCommit(false);
      AtomicReference<CompletableFuture<Void>> truncated = new AtomicReference<>();
      assertThatThrownBy(
              () ->
                  live.cutOver(
                      FENCE,
                      beforeThePause(
                          () -> {
                            // The decision waits for this lock.
                            delay
                                .createStatement()
                                .execute(
                                    "SELECT FROM rowferry_ledger WHERE scope = 'live migrations' AND kind = 'state' FOR UPDATE");
                            truncated.set(
                                CompletableFuture.runAsync(
                                    () -> unchecked(() -> truncateDuringTheDecision(live, delay)),
                                    work -> new Thread(work).start()));
                          })))
          .hasMessageContaining("items is empty in the source only");
      assertThat(truncated.get()).succeedsWithin(FollowedDatabases.LIMIT);
      assertThatThrownBy(() -> live.cutOver(FENCE)).hasMessageContaining("--accept truncate");

      assertThatThrownBy(() -> live.target.execute(STRAY))
          .hasMessageContaining("Rowferry has fenced");

      assertThat(live.cutOver(new CutoverOptions(true, false, List.of("truncate"), 60, 60)).safe())
          .isTrue();
      live.target.execute("TRUNCATE items");
    }
  }

  private static void truncateDuringTheDecision(FollowedDatabases live, Connection delay)
      throws SQLException {
    try {
      String holder;
      try (var pid = delay.createStatement().executeQuery("SELECT pg_backend_pid()")) {
        pid.next();
        holder = pid.getString(1);
      }
      // The follower's report waits for the same lock, with FOR SHARE, and may be first in the
      // queue.
      await()
          .atMost(FollowedDatabases.LIMIT)
          .until(
              () ->
                  !column(
                          live.target,
                          "SELECT pid FROM pg_stat_activity, unnest(pg_blocking_pids(pid)) blocker WHERE right(query, 10) = 'FOR UPDATE' AND %s = ANY (blocker || pg_blocking_pids(blocker))"
                              .formatted(holder))
                      .isEmpty());
      // A follower that applied it in time would make the decision fail.
      live.stopFollowing();
      live.source.execute("TRUNCATE items");
    } finally {
      delay.rollback();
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
