package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.ClientSession;
import io.rowferry.connectors.jdbc.JdbcDb;
import io.rowferry.connectors.mongodb.MongoDb;
import io.rowferry.servers.PostgresServer;
import io.rowferry.servers.TestServers;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestStore;
import io.rowferry.workflows.run.ReplicationResult;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An incremental job gets every committed row, however far behind its watermark it commits. */
class LateCommitTest {
  private static final String NUMBERED = "CREATE TABLE t(id {identity}, v int)";
  private static final String LATE = "INSERT INTO t(v) VALUES (-1)";

  private final Db sink = SqlEngine.SQLITE.create();

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL", "MARIADB"})
  void aRowThatCommitsFarBehindTheHighestNumberArrives(SqlEngine engine) throws SQLException {
    Db source = engine.create(NUMBERED).fill("t(v)", 1000, "n");
    Copy copy = incremental(source, "id");
    runUntilNotHeld(copy);

    try (Connection late = open(source, LATE)) {
      source.fill("t(v)", 700, "n");
      assertThat(copy.run().warnings()).anyMatch(text -> text.contains("transactions are open"));
      late.commit();
    }

    assertThat(runUntilNotHeld(copy).rows()).as("from the held watermark").isLessThan(1400);
    assertThat(sink.all("t")).hasSize(1701).isEqualTo(source.all("t"));
    assertThat(copy.run().rows()).as("from the highest value").isEqualTo(601);
  }

  @Test
  void aTransactionThatHasWrittenNothingYetHoldsATimeBack() throws SQLException {
    Db source =
        SqlEngine.POSTGRES.create(
            "CREATE TABLE t(id int PRIMARY KEY, u timestamptz DEFAULT now())");
    Copy copy = incremental(source, "u").with("incremental.lookback", 0);

    try (Connection late = open(source, "SELECT pg_sleep(1.1)");
        Statement statement = late.createStatement()) {
      source.run("INSERT INTO t VALUES (2)");
      copy.run();
      statement.execute("INSERT INTO t VALUES (1)");
      late.commit();
    }
    copy.run();

    assertThat(sink.rows("SELECT id FROM t")).containsExactly("1", "2");
  }

  @Test
  void theWatermarkMovesOnASourceThatAlwaysHasAnOpenTransaction() throws SQLException {
    Db source = SqlEngine.POSTGRES.create(NUMBERED);
    Copy copy = incremental(source, "id").with("incremental.lookback", 0);

    try (Connection first = open(source, LATE)) {
      source.fill("t(v)", 9, "n");
      copy.run();
      try (Connection second = open(source, LATE)) {
        source.fill("t(v)", 4, "n");
        first.commit();
        assertThat(copy.run().rows()).isEqualTo(14);
        second.commit();
      }
    }

    assertThat(copy.run().rows()).as("from the first run's highest value").isEqualTo(6);
    assertThat(sink.all("t")).hasSize(15).isEqualTo(source.all("t"));
  }

  @Test
  @Tag("long")
  void aTransactionThatIsPreparedAfterARunStillHoldsTheWatermarkBack() throws SQLException {
    try (PostgresServer server =
        TestServers.orSkip(
            () -> PostgresServer.start("fsync=off", "max_prepared_transactions=1"))) {
      Db source = SqlEngine.POSTGRES.on(server.createDatabase()).run(NUMBERED);
      Copy copy = incremental(source, "id");
      try (Connection late = open(source, LATE);
          Statement statement = late.createStatement()) {
        source.fill("t(v)", 700, "n");
        copy.run();
        statement.execute("PREPARE TRANSACTION 'late'");
      }
      assertThat(copy.run().warnings())
          .anyMatch(text -> text.contains("prepared transaction late"));
      source.run("COMMIT PREPARED 'late'");
      copy.run();

      assertThat(sink.all("t")).hasSize(701).isEqualTo(source.all("t"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  @Tag("long")
  void aPreparedTransactionWithNoConnectionHoldsTheWatermarkBack(SqlEngine engine) {
    Db source = engine.create(NUMBERED);
    source.run("XA START 'late'", LATE, "XA END 'late'", "XA PREPARE 'late'");
    Copy copy = incremental(source, "id");
    try {
      source.fill("t(v)", 700, "n");
      copy.run();
    } finally {
      source.run("XA COMMIT 'late'");
    }
    copy.run();

    assertThat(sink.all("t")).hasSize(701).isEqualTo(source.all("t"));
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL", "MARIADB"})
  void anAccountThatMayOnlySelectMissesNothing(SqlEngine engine) throws SQLException {
    Db source = engine.create(NUMBERED);
    String user = "late_" + source.database().name();
    source.run(
        engine == SqlEngine.POSTGRES
            ? "CREATE USER " + user + " PASSWORD 'p'"
            : "CREATE USER " + user + " IDENTIFIED BY 'p'",
        "GRANT SELECT ON t TO " + user);
    Copy copy = incremental(source.as(user, "p"), "id");

    try (Connection late = open(source, LATE)) {
      source.fill("t(v)", 700, "n");
      assertThat(copy.run().warnings())
          .anyMatch(text -> text.contains(engine == SqlEngine.POSTGRES ? "(process " : "PROCESS"));
      late.commit();
    }
    copy.run();

    assertThat(sink.all("t")).hasSize(701).isEqualTo(source.all("t"));
  }

  @Test
  void aNumberThatASessionHasCachedArrives() throws SQLException {
    Db source =
        SqlEngine.POSTGRES.create(
            "CREATE TABLE t(id int GENERATED ALWAYS AS IDENTITY (CACHE 1000) PRIMARY KEY, v int)");
    Copy copy = incremental(source, "id");

    try (Connection idle = source.connect();
        Statement statement = idle.createStatement()) {
      statement.execute(LATE);
      source.run(LATE);
      assertThat(copy.run().warnings()).anyMatch(text -> text.contains("CACHE"));
      statement.execute(LATE);
    }
    copy.run();

    assertThat(sink.rows("SELECT id FROM t")).containsExactly("1", "1001", "2");
  }

  @Test
  void aRowThatCommittedAfterTheGivenSnapshotArrives() throws SQLException {
    Db source = SqlEngine.POSTGRES.create(NUMBERED);
    try (Connection late = open(source, LATE);
        Connection exporter = open(source, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        Statement statement = exporter.createStatement()) {
      source.fill("t(v)", 700, "n");
      ResultSet snapshot = statement.executeQuery("SELECT pg_export_snapshot()");
      snapshot.next();
      late.commit();
      incremental(source, "id").with("source.snapshot", snapshot.getString(1)).run();
    }
    incremental(source, "id").run();

    assertThat(sink.all("t")).hasSize(701).isEqualTo(source.all("t"));
  }

  @Test
  @Tag("long")
  void aDocumentThatCommitsFarBehindTheHighestNumberArrives() {
    MongoDb source = MongoDb.on(TestServers.mongoReplicaSet()).insert("t", "{_id: 1}");
    Copy copy = incremental(source, "_id");

    try (ClientSession late = source.client().startSession()) {
      late.startTransaction();
      source.collection("t").insertOne(late, RawBsonDocument.parse("{_id: 2}"));
      source.insert("t", "{_id: 5000}");
      assertThat(copy.run().warnings()).anyMatch(text -> text.contains("transactions are open"));
      late.commitTransaction();
    }
    runUntilNotHeld(copy);

    assertThat(sink.all("t")).containsExactly("1", "2", "5000");
    assertThat(copy.run().rows()).isOne();
  }

  @Test
  void aDatabaseThatDoesNotShowItsTransactionsIsReadWhole() {
    JdbcDb h2 =
        JdbcDb.h2().run("CREATE TABLE t(id int PRIMARY KEY)", "INSERT INTO t VALUES (5000)");
    Copy copy = incremental(h2, "id");

    assertThat(copy.run().warnings())
        .anyMatch(text -> text.contains("does not move") && text.contains("cannot see"));
    h2.run("INSERT INTO t VALUES (1)");
    copy.with("incremental.trustLookback", true).run();

    assertThat(sink.all("t")).containsExactly("1", "5000");
    assertThat(copy.run().rows()).isOne();
  }

  @Test
  void aTimeWithNoZoneThatIsHoursAheadHidesNoLaterChange() {
    LocalDateTime now = LocalDateTime.now(ZoneOffset.UTC).truncatedTo(ChronoUnit.MINUTES);
    String insert = "INSERT INTO t VALUES (%d, '%s')";
    Db source =
        SqlEngine.POSTGRES.create(
            "CREATE TABLE t(id int PRIMARY KEY, u timestamp)",
            insert.formatted(1, now.minusDays(2)),
            insert.formatted(2, now.plusHours(2)));
    Copy copy = incremental(source, "u");
    copy.run();
    source.run(insert.formatted(3, now.minusHours(8)));

    assertThat(copy.run().rows()).isEqualTo(2);
    assertThat(sink.rows("SELECT id FROM t")).containsExactly("1", "2", "3");
  }

  private Copy incremental(TestStore source, String column) {
    return Copy.of(source, sink, "t")
        .with("mode", "incremental")
        .with("incremental.watermarkColumn", column);
  }

  /** Other tests' transactions are on the same server. */
  private static ReplicationResult runUntilNotHeld(Copy copy) {
    return Stream.generate(copy::run)
        .limit(30)
        .filter(result -> result.warnings().stream().noneMatch(text -> text.contains("watermark")))
        .findFirst()
        .orElseThrow();
  }

  private static Connection open(Db source, String sql) throws SQLException {
    Connection connection = source.connect();
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
    return connection;
  }
}
