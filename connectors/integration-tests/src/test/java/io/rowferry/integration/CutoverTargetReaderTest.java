package io.rowferry.integration;

import static io.rowferry.testkit.FollowedDatabases.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.TestServers;
import io.rowferry.testkit.FollowedDatabases;
import io.rowferry.workflows.cutover.CutoverOptions;
import io.rowferry.workflows.cutover.CutoverResult;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A transaction that has read the target, and stays open, does not keep the writers waiting. */
class CutoverTargetReaderTest {
  private static final CutoverOptions FENCE = new CutoverOptions(true, false, List.of(), 60, 60);
  private static final String ITEMS = "CREATE TABLE items (id int PRIMARY KEY, n int)";

  @Test
  void theFenceOfATableInUseRefusesNothingAndIsDroppedLater() throws Exception {
    try (FollowedDatabases live =
            new FollowedDatabases(
                TestServers.postgres().createDatabase(),
                TestServers.postgres().createDatabase(),
                ITEMS);
        Connection reader = live.target.connect()) {
      assertLeftAndThenDropped(
          live, reader, live.cutOver(FENCE, readsBeforeThePause(reader, () -> "items")));
      assertThat(column(live.target, "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal"))
          .isEmpty();
    }
  }

  @Tag("long")
  @Test
  void theAnswerDoesNotWaitForAReaderOfTheFencesOwnTable() throws Exception {
    try (FollowedDatabases live =
            new FollowedDatabases(
                TestServers.postgres().createDatabase(),
                TestServers.mysql().createDatabase(),
                ITEMS);
        Connection reader = live.target.connect()) {
      String fence = "SHOW TABLES LIKE 'rowferry_fence%'";
      assertLeftAndThenDropped(
          live,
          reader,
          live.cutOver(
              FENCE, readsBeforeThePause(reader, () -> column(live.target, fence).get(0))));
      assertThat(column(live.target, fence)).isEmpty();
    }
  }

  @Tag("long")
  @Test
  void aTableThatCannotGetItsTriggerEndsTheCutoverBeforeTheDecision() throws Exception {
    try (FollowedDatabases live =
            new FollowedDatabases(
                TestServers.mysql().createDatabase(),
                TestServers.mysql().createDatabase(),
                ITEMS,
                "CREATE TRIGGER doubles BEFORE INSERT ON items FOR EACH ROW SET NEW.n = NEW.n * 2");
        Connection reader = live.target.connect()) {
      CutoverResult blocked =
          live.cutOver(
              new CutoverOptions(true, false, List.of(), 60, 5),
              readsBeforeThePause(reader, () -> "items"));
      assertThat(blocked.safe()).isFalse();
      live.source.execute("INSERT INTO items VALUES (1, 1)");

      reader.rollback();
      assertThat(live.cutOver(FENCE).blockers()).isEmpty();
      live.target.execute("INSERT INTO items VALUES (2, 2)");
      assertThat(column(live.target, "SELECT n FROM items ORDER BY id")).containsExactly("2", "4");
    }
  }

  private static void assertLeftAndThenDropped(
      FollowedDatabases live, Connection reader, CutoverResult result) throws SQLException {
    assertThat(result.safe()).as("%s", result).isTrue();
    assertThat(result.warnings()).anyMatch(warning -> warning.contains("They refuse nothing"));
    live.target.execute("INSERT INTO items VALUES (1, 1)");

    reader.rollback();
    assertThat(live.cutOver(FENCE).warnings()).isEmpty();
  }

  private static Consumer<String> readsBeforeThePause(Connection reader, Callable<String> table) {
    return line -> {
      try {
        if (line.startsWith("Raising")) {
          reader.setAutoCommit(false);
          reader.createStatement().execute("SELECT * FROM " + table.call());
        }
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    };
  }
}
