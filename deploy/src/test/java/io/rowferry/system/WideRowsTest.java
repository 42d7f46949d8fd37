package io.rowferry.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.deploy.Product;
import io.rowferry.servers.Database;
import io.rowferry.servers.DatabaseServer;
import io.rowferry.servers.MysqlServer;
import io.rowferry.servers.ServerProcess;
import io.rowferry.servers.TestServers;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** 200 rows of 4 MB, which are small on disk, go through a heap of 256 MB. */
@Tag("long")
class WideRowsTest {

  @TempDir Path folder;
  private final Map<Database, DatabaseServer> databases = new HashMap<>();
  private Database source;
  private String expected;

  private interface Copier {
    void copy(ObjectNode job) throws Exception;
  }

  @BeforeEach
  void createSource() throws SQLException {
    source = create(TestServers.postgres());
    source.execute(
        "CREATE TABLE wide AS SELECT n AS id, repeat(md5(n::text), 125000) AS body FROM generate_series(1, 200) n");
    expected = checksum(source);
  }

  /** A copy in MySQL takes its full size on disk. */
  @AfterEach
  void dropDatabases() {
    databases.forEach(
        (database, server) -> {
          if (server instanceof MysqlServer) {
            server.dropDatabase(database);
          }
        });
  }

  @Test
  void fromPostgresToPostgresOnTheCommandLineAndInAWorker() throws Exception {
    assertCopies(this::onCommandLine, source, TestServers.postgres());
    assertCopies(this::inWorker, source, TestServers.postgres());
  }

  @Test
  void toMysqlAndBackOnTheCommandLine() throws Exception {
    assertCopies(
        this::onCommandLine,
        assertCopies(this::onCommandLine, source, TestServers.mysql()),
        TestServers.postgres());
  }

  @Test
  void toMysqlAndBackInAWorkerWithEverySlotBusy() throws Exception {
    source.execute("ALTER TABLE wide ADD PRIMARY KEY (id)", "ANALYZE wide");
    Copier inFourChunks = job -> inWorker(job.put("chunkRows", 50).put("jobs", 4));

    assertCopies(
        inFourChunks,
        assertCopies(inFourChunks, source, TestServers.mysql()),
        TestServers.postgres());
  }

  private Database assertCopies(Copier copier, Database from, DatabaseServer to) throws Exception {
    Database sink = create(to);
    copier.copy(JobRequests.ofTable("wide", from, sink));
    assertThat(checksum(sink)).isEqualTo(expected);
    return sink;
  }

  /** The launcher's own limit is 256 MB. */
  private void onCommandLine(ObjectNode job) throws Exception {
    Product.Outcome outcome = Product.run(JobRequests.command(folder, job));
    assertThat(outcome.exitCode()).as(outcome.err()).isZero();
  }

  private void inWorker(ObjectNode job) {
    Fleet fleet = Fleet.shared();
    ServerProcess worker = fleet.oneWorker();
    String id = fleet.api.submit(job);
    Fleet.patiently()
        .atMost(Duration.ofMinutes(10))
        .until(() -> !worker.isAlive() || ApiClient.hasEnded(fleet.api.status(id)));
    assertThat(worker.isAlive()).as(Fleet.read(worker.log())).isTrue();
    fleet.api.awaitEnd(id, "COMPLETED");
  }

  private String checksum(Database database) throws SQLException {
    String digest =
        databases.get(database) instanceof MysqlServer
            ? "sha2(body, 256)"
            : "encode(sha256(convert_to(body, 'UTF8')), 'hex')";
    return TestTables.checksum(database, "(SELECT id, " + digest + " AS digest FROM wide)");
  }

  private Database create(DatabaseServer server) {
    Database database = server.createDatabase();
    databases.put(database, server);
    return database;
  }
}
