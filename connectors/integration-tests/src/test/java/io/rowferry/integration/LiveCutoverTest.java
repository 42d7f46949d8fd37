package io.rowferry.integration;

import static io.rowferry.testkit.FollowedDatabases.column;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.FollowedDatabases;
import io.rowferry.workflows.cutover.CutoverOptions;
import io.rowferry.workflows.cutover.CutoverResult;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a cutover answers, and what each database takes afterwards. */
class LiveCutoverTest {
  private static final CutoverOptions FENCE = new CutoverOptions(true, false, List.of(), 60, 60);
  private static final CutoverOptions REVERSE = new CutoverOptions(true, true, List.of(), 60, 60);
  private static final String FENCED = "Rowferry has fenced";
  private static final String[] ITEMS = {
    "CREATE TABLE items (id serial PRIMARY KEY, name text NOT NULL)",
    "INSERT INTO items (name) VALUES ('a'), ('b')"
  };

  @Test
  void aDifferenceOrAnOpenTransactionLeavesTheSourceInUse() throws Exception {
    try (FollowedDatabases live = new FollowedDatabases(postgres(), postgres(), ITEMS)) {
      live.target.execute("UPDATE items SET name = 'wrong' WHERE id = 1");
      CutoverResult differing = live.cutOver(REVERSE);
      assertNotSafe(differing, "rows differ");
      assertThat(requireNonNull(differing.comparison()).counts().changed()).isOne();
      live.target.execute("UPDATE items SET name = 'a' WHERE id = 1");

      try (Connection open = live.source.connect()) {
        open.setAutoCommit(false);
        assertNotSafe(
            live.cutOver(
                new CutoverOptions(true, true, List.of(), 60, 1),
                before(
                    "Raising",
                    () ->
                        open.createStatement()
                            .execute("INSERT INTO items (name) VALUES ('open')"))),
            "did not end in time");
        open.commit();
      }
      assertThat(
              column(
                  live.target,
                  "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
          .isEmpty();
      live.source.execute("INSERT INTO items (name) VALUES ('later')");
      live.awaitRows(live.target, "SELECT name FROM items ORDER BY id", "a", "b", "open", "later");

      CutoverResult safe =
          live.cutOver(
              FENCE,
              before(
                  "Raising",
                  () ->
                      live.source.execute(
                          "INSERT INTO items (name) VALUES ('last'), ('gone')",
                          "DELETE FROM items WHERE id = 6")));
      assertThat(safe.blockers()).isEmpty();
      assertThat(safe.safe()).isTrue();
      live.awaitTheFollowersEnd();
      assertThat(column(live.target, "INSERT INTO items (name) VALUES ('new') RETURNING id"))
          .containsExactly("7");
      assertThat(column(live.target, "SELECT name FROM items WHERE id = 5"))
          .containsExactly("last");
      assertThatThrownBy(live::liftFence).hasMessageContaining("The cutover was decided");
      assertThatThrownBy(() -> live.source.execute("DELETE FROM items"))
          .hasMessageContaining(FENCED);
      assertThat(
              column(
                  live.source,
                  "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
          .isEmpty();

      CutoverResult again = live.cutOver(FENCE);
      assertThat(again.safe() && again.repeated()).isTrue();
      assertThat(again.pauseMillis()).isEqualTo(safe.pauseMillis());
    }
  }

  @Tag("long")
  @Test
  void aDifferenceThatAppearsAfterTheComparisonIsFoundUnderTheFence() throws Exception {
    try (FollowedDatabases live = new FollowedDatabases(postgres(), postgres(), ITEMS)) {
      CutoverResult result =
          live.cutOver(
              FENCE,
              before(
                  "Raising",
                  () -> {
                    live.source.execute("UPDATE items SET name = 'c' WHERE id = 2");
                    live.awaitRows(live.target, "SELECT name FROM items WHERE id = 2", "c");
                    live.target.execute(
                        passFence(live), "UPDATE items SET name = 'wrong' WHERE id = 2");
                  }));

      assertNotSafe(result, "rows differ");
      live.source.execute("UPDATE items SET name = 'd' WHERE id = 2");
      live.awaitRows(live.target, "SELECT name FROM items WHERE id = 2", "d");
    }
  }

  @Tag("long")
  @Test
  void anOrdinaryOwnerRollsBackAndNoTriggerFiresTwice() throws Exception {
    Database old = postgres();
    Database fresh = postgres();
    String owner = "owner_" + old.name();
    old.execute(
        "CREATE ROLE " + owner + " LOGIN REPLICATION PASSWORD 'secret'",
        "GRANT SET ON PARAMETER session_replication_role TO " + owner,
        "ALTER DATABASE " + old.name() + " OWNER TO " + owner,
        "ALTER DATABASE " + fresh.name() + " OWNER TO " + owner);
    try (FollowedDatabases live =
        new FollowedDatabases(
            new Database(old.name(), old.url(), owner, "secret"),
            new Database(fresh.name(), fresh.url(), owner, "secret"),
            ITEMS[0],
            "CREATE SEQUENCE tickets",
            "CREATE TABLE audit (id serial PRIMARY KEY, item int REFERENCES items ON DELETE CASCADE)",
            "CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit (item) VALUES (NEW.id); RETURN NULL; END'",
            "CREATE TRIGGER audit AFTER INSERT ON items FOR EACH ROW EXECUTE FUNCTION audit()",
            ITEMS[1])) {
      live.source.execute("SELECT setval('tickets', 40)");
      assertSafe(
          live.cutOver(
              REVERSE,
              before(
                  "Raising", () -> live.source.execute("INSERT INTO items (name) VALUES ('c')"))));

      assertThat(column(live.target, "SELECT nextval('tickets')")).containsExactly("41");
      live.target.execute(
          "INSERT INTO items (name) VALUES ('d')", "DELETE FROM items WHERE id = 1");
      live.awaitRows(live.source, "SELECT item FROM audit ORDER BY id", "2", "3", "4");
      assertThatThrownBy(live::cleanUp).hasMessageContaining("still following");

      assertSafe(live.rollBack(FENCE));
      live.awaitTheFollowersEnd();
      assertThatThrownBy(() -> live.target.execute("DELETE FROM items"))
          .hasMessageContaining(FENCED);
      assertThatThrownBy(() -> live.cutOver(FENCE)).hasMessageContaining("rolled back");
      live.source.execute("INSERT INTO items (name) VALUES ('e')");
      assertThat(column(live.source, "SELECT item FROM audit ORDER BY id"))
          .containsExactly("2", "3", "4", "5");
      assertThat(column(live.source, "SELECT nextval('tickets')")).containsExactly("42");
    }
  }

  @Tag("long")
  @Test
  void withoutAFenceItWaitsForTheWriters() throws Exception {
    try (FollowedDatabases live = new FollowedDatabases(postgres(), postgres(), ITEMS);
        Connection open = live.source.connect()) {
      open.setAutoCommit(false);
      assertNotSafe(
          live.cutOver(
              new CutoverOptions(false, false, List.of(), 5, 60),
              before(
                  "Stop the",
                  () -> open.createStatement().execute("DELETE FROM items WHERE id = 1"))),
          "still being written");
      open.commit();

      CutoverResult result = live.cutOver(CutoverOptions.DEFAULTS);
      assertSafe(result);
      assertThat(result.fenced()).isFalse();
      assertThat(column(live.target, "SELECT name FROM items")).containsExactly("b");
    }
  }

  @Tag("long")
  @Test
  void aCutoverWhoseFenceWasLiftedCannotDecide() throws Exception {
    try (FollowedDatabases live = new FollowedDatabases(postgres(), postgres(), ITEMS)) {
      AtomicBoolean first = new AtomicBoolean(true);
      assertThatThrownBy(
              () ->
                  live.cutOver(
                      FENCE,
                      before(
                          "Raising",
                          () -> {
                            if (first.getAndSet(false)) {
                              live.liftFence();
                            }
                          })))
          .hasMessageContaining("without a decision");

      live.source.execute("DELETE FROM items WHERE id = 1");
      live.awaitRows(live.target, "SELECT name FROM items", "b");

      live.stopFollowing();
      assertNotSafe(
          live.cutOver(new CutoverOptions(true, false, List.of(), 2, 60)), "migrate --follow");
    }
  }

  @Tag("long")
  @Test
  void manualWorkBlocksUntilItIsAcceptedAndMySqlTriggersAreNamedBeforehand() throws Exception {
    try (FollowedDatabases live =
        new FollowedDatabases(
            TestServers.mysql().createDatabase(),
            postgres(),
            "CREATE TABLE OrderLines (LineId int AUTO_INCREMENT PRIMARY KEY, Amount int, Placed datetime)",
            "CREATE TRIGGER doubles BEFORE INSERT ON OrderLines FOR EACH ROW SET NEW.Amount = NEW.Amount * 2",
            "INSERT INTO OrderLines (Amount) VALUES (1)")) {
      CutoverResult blocked = live.cutOver(REVERSE);
      assertNotSafe(blocked, "trigger doubles on");
      assertThat(blocked.pauseMillis()).isZero();
      List<String> manual =
          blocked.blockers().stream()
              .flatMap(blocker -> Stream.ofNullable(blocker.accept()))
              .toList();
      assertThat(manual).singleElement().asString().contains("trigger", "doubles");

      live.source.execute(
          "DROP TRIGGER doubles",
          "CREATE TRIGGER doubles BEFORE INSERT ON OrderLines FOR EACH ROW IF @rowferry_fence IS NULL THEN SET NEW.Amount = NEW.Amount * 2; END IF");
      assertNotSafe(live.cutOver(REVERSE), "needs manual work");
      assertSafe(live.cutOver(new CutoverOptions(true, true, manual, 60, 60)));

      live.target.execute("INSERT INTO orderlines (amount, placed) VALUES (5, '2024-02-29 10:00')");
      live.awaitRows(
          live.source,
          "SELECT concat_ws(' ', LineId, Amount, Placed) FROM OrderLines ORDER BY 1",
          "1 2",
          "2 5 2024-02-29 10:00:00");
      assertSafe(live.rollBack(FENCE));
      live.source.execute("INSERT INTO OrderLines (Amount) VALUES (4)");
      assertThat(column(live.source, "SELECT Amount FROM OrderLines WHERE LineId = 3"))
          .containsExactly("8");
    }
  }

  @Tag("long")
  @Test
  void aMySqlTargetGetsItsTriggersAtTheCutover() throws Exception {
    try (FollowedDatabases live =
        new FollowedDatabases(
            TestServers.mysql().createDatabase(),
            TestServers.mysql().createDatabase(),
            "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, n int)",
            "CREATE TRIGGER doubles BEFORE INSERT ON t FOR EACH ROW IF @rowferry_fence IS NULL THEN SET NEW.n = NEW.n * 2; END IF")) {
      live.source.execute("INSERT INTO t (n) VALUES (1), (2)", "DELETE FROM t WHERE id = 2");
      assertSafe(live.cutOver(REVERSE));

      live.target.execute("INSERT INTO t (n) VALUES (3)");
      live.awaitRows(live.source, "SELECT concat(id, ' ', n) FROM t ORDER BY id", "1 2", "3 6");
      live.target.execute("CREATE TRIGGER added BEFORE UPDATE ON t FOR EACH ROW SET NEW.n = 0");
      assertThat(live.rollBack(FENCE).blockers())
          .extracting(CutoverResult.Blocker::accept)
          .containsExactly("trigger " + live.target.name() + ".added");
      live.target.execute("DROP TRIGGER added");
      assertSafe(live.rollBack(FENCE));
    }
  }

  @Tag("long")
  @Test
  void aTableThatIsCreatedDuringTheCutoverIsFencedToo() throws Exception {
    try (FollowedDatabases live = new FollowedDatabases(postgres(), postgres(), ITEMS)) {
      assertSafe(
          live.cutOver(
              REVERSE,
              before(
                  "Raising",
                  () ->
                      live.source.execute(
                          "CREATE TABLE IF NOT EXISTS late (id int PRIMARY KEY)",
                          "INSERT INTO late VALUES (1) ON CONFLICT DO NOTHING"))));

      assertThatThrownBy(() -> live.source.execute("DELETE FROM late"))
          .hasMessageContaining(FENCED);
      live.target.execute("INSERT INTO late VALUES (2)");
      live.awaitRows(live.source, "SELECT id FROM late ORDER BY id", "1", "2");
    }
  }

  @Test
  void everySequenceAndMaterializedViewIsBroughtUpToDate() throws Exception {
    try (FollowedDatabases live =
        new FollowedDatabases(
            postgres(),
            postgres(),
            "CREATE TABLE t (id int PRIMARY KEY)",
            "CREATE SEQUENCE called OWNED BY t.id",
            "CREATE TABLE parts (id serial PRIMARY KEY) PARTITION BY HASH (id)",
            "CREATE TABLE sole PARTITION OF parts FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
            "CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n FROM t",
            "CREATE MATERIALIZED VIEW doubled AS SELECT 2 * n AS n FROM total",
            "CREATE MATERIALIZED VIEW unfilled AS TABLE t WITH NO DATA",
            "SELECT setval('called', 10), setval('parts_id_seq', 20)")) {
      assertThat(column(live.target, "SELECT nextval('called') || ' ' || nextval('parts_id_seq')"))
          .containsExactly("11 21");
      live.source.execute(
          "INSERT INTO t VALUES (1), (2)",
          "REFRESH MATERIALIZED VIEW total",
          "REFRESH MATERIALIZED VIEW doubled");
      assertSafe(
          live.cutOver(
              FENCE,
              before(
                  "Raising",
                  () ->
                      live.source.execute(
                          "SELECT setval('called', 50), setval('parts_id_seq', 60)"))));
      assertThat(column(live.target, "SELECT nextval('called') || ' ' || nextval('parts_id_seq')"))
          .containsExactly("51 61");
      assertThat(column(live.target, "SELECT n FROM doubled")).containsExactly("4");
      assertThat(column(live.target, "SELECT matviewname FROM pg_matviews WHERE NOT ispopulated"))
          .containsExactly("unfilled");
    }
  }

  @Tag("long")
  @Test
  void aCutoverThatAnotherHasOvertakenGivesNoAnswerAndLeavesTheWayBackAlone() throws Exception {
    for (String phase : List.of("Preparing the way back", "Comparing the rows that")) {
      try (FollowedDatabases live = new FollowedDatabases(postgres(), postgres(), ITEMS)) {
        assertThatThrownBy(
                () ->
                    live.cutOver(
                        new CutoverOptions(true, true, List.of(), 20, 60),
                        before(phase, () -> assertSafe(live.cutOver(REVERSE)))))
            .hasMessageContaining("without a decision");
        live.target.execute("INSERT INTO items (name) VALUES ('c')");
        live.awaitRows(live.source, "SELECT name FROM items ORDER BY id", "a", "b", "c");
        assertThatThrownBy(() -> live.source.execute("DELETE FROM items"))
            .hasMessageContaining(FENCED);
      }
    }
  }

  @Tag("long")
  @Test
  void aCascadeThatMatchesOnlyByTheSourcesCollationArrivesUnderTheFence() throws Exception {
    try (FollowedDatabases live =
        new FollowedDatabases(
            TestServers.mariadbWithLog().createDatabase(),
            postgres(),
            "CREATE TABLE shops (code varchar(9) COLLATE utf8mb4_general_ci PRIMARY KEY)",
            "CREATE TABLE orders (id int PRIMARY KEY, shop varchar(9) COLLATE utf8mb4_general_ci, FOREIGN KEY (shop) REFERENCES shops (code) ON DELETE CASCADE)",
            "INSERT INTO shops VALUES ('a')")) {
      live.source.execute("INSERT INTO orders VALUES (1, 'a ')");
      assertSafe(
          live.cutOver(FENCE, before("Raising", () -> live.source.execute("DELETE FROM shops"))));
      assertThat(column(live.target, "SELECT id FROM orders")).isEmpty();
    }
  }

  @Tag("long")
  @Test
  void theAnswerNamesTheEventsThatAreStillDisabled() throws Exception {
    try (FollowedDatabases live =
        new FollowedDatabases(
            TestServers.mysql().createDatabase(),
            TestServers.mysql().createDatabase(),
            "CREATE TABLE t (id int PRIMARY KEY)",
            "CREATE EVENT purges ON SCHEDULE EVERY 1 YEAR STARTS '2037-01-01' DO DELETE FROM t")) {
      CutoverResult result = live.cutOver(FENCE);
      assertSafe(result);
      assertThat(result.warnings()).singleElement().asString().contains("purges", "ENABLE;");
    }
  }

  @Tag("long")
  @Test
  void theLogThatAKilledCutoverLeavesInTheTargetIsWarnedOf() throws Exception {
    try (FollowedDatabases live =
        new FollowedDatabases(TestServers.mysql().createDatabase(), postgres(), ITEMS[0])) {
      // An error is not caught, so the cutover undoes nothing.
      assertThatThrownBy(
              () ->
                  live.cutOver(
                      REVERSE,
                      before(
                          "Raising",
                          () -> {
                            throw new AssertionError("killed");
                          })))
          .hasMessageContaining("killed");
      live.target.execute("CREATE TABLE filler AS SELECT generate_series(1, 50000)");
      assertThat(live.status().warning()).contains("for a cutover that has not ended");
      live.liftFence();
      assertThat(live.status().warning()).isNull();
    }
  }

  @Tag("long")
  @Test
  void whatTheOldDatabasesAccountLacksForTheWayBackIsReportedTogether() throws Exception {
    Database old = TestServers.mysql().createDatabase();
    String reader = "reader_" + old.name();
    old.execute(
        "CREATE TABLE t (id int PRIMARY KEY)",
        "CREATE USER " + reader + " IDENTIFIED BY 'secret'",
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + reader,
        "GRANT SELECT, LOCK TABLES, SHOW VIEW, TRIGGER, EVENT ON "
            + old.name()
            + ".* TO "
            + reader);
    try (FollowedDatabases live =
        new FollowedDatabases(new Database(old.name(), old.url(), reader, "secret"), postgres())) {
      CutoverResult result = live.cutOver(REVERSE);
      assertNotSafe(result, "the source needs the table rowferry_ledger");
      assertNotSafe(result, "GRANT");
    }
  }

  @Tag("long")
  @Test
  void theRowsThatAnUnloggedCascadeChangesAreComparedAgain() throws Exception {
    try (FollowedDatabases live =
        new FollowedDatabases(
            TestServers.mariadbWithLog().createDatabase(),
            postgres(),
            "CREATE TABLE shops (id int PRIMARY KEY)",
            "CREATE TABLE orders (id int PRIMARY KEY, n int, shop int, FOREIGN KEY (shop) REFERENCES shops (id) ON UPDATE CASCADE)",
            "INSERT INTO shops VALUES (1), (2)",
            "INSERT INTO orders VALUES (1, 0, 1), (2, 0, 2)")) {
      CutoverResult result =
          live.cutOver(
              FENCE,
              before(
                  "Raising",
                  () -> {
                    live.target.execute(passFence(live), "UPDATE orders SET n = 9 WHERE id = 1");
                    live.source.execute("UPDATE shops SET id = 3 WHERE id = 1");
                  }));
      assertNotSafe(result, "rows differ");
      assertThat(requireNonNull(result.comparison()).counts().changed()).isOne();
    }
  }

  /** Lets a session write to a PostgreSQL target as the follower does. */
  private static String passFence(FollowedDatabases live) throws SQLException {
    return "SET rowferry.fence = '%s'"
        .formatted(
            column(
                    live.target,
                    "SELECT name FROM rowferry_ledger WHERE scope = 'live migrations' AND kind = 'state'")
                .get(0));
  }

  private interface Work {
    void run() throws SQLException;
  }

  private static Consumer<String> before(String phase, Work work) {
    return line -> {
      try {
        if (line.startsWith(phase)) {
          work.run();
        }
      } catch (SQLException e) {
        throw new AssertionError(e);
      }
    };
  }

  private static void assertSafe(CutoverResult result) {
    assertThat(result.safe()).as("%s", result).isTrue();
  }

  private static void assertNotSafe(CutoverResult result, String why) {
    assertThat(result.safe()).isFalse();
    assertThat(result.blockers())
        .anyMatch(blocker -> (blocker.problem() + blocker.fix()).contains(why));
  }

  private static Database postgres() {
    return TestServers.postgres().createDatabase();
  }
}
