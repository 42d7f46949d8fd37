package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static io.rowferry.workflows.stream.TransportType.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import org.junit.jupiter.api.Test;

/** Streams whose databases are behind PgBouncer in transaction mode. */
@OnTransports(DIRECT)
class PooledReplicaTest {
  @Test
  void aReplicaTakesItsChangesWithoutTriggersWhileOtherClientsKeepThem() throws Exception {
    Database replica = TestServers.pgBouncer().inFrontOf(SourceServer.POSTGRES.newDatabase());
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES.newDatabase(), replica)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, v float8)", "INSERT INTO t VALUES (0, 0.1)");
      rig.start();
      replica.execute(
          "CREATE FUNCTION no() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE EXCEPTION ''fired''; END'",
          "CREATE TRIGGER no BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION no()");
      for (int id = 1; id <= 8; id++) {
        rig.source.execute("INSERT INTO t VALUES (" + id + ", 1 / 3.0::float8)");
        String query = "SELECT id FROM t WHERE id = " + id;
        rig.await(() -> !rig.replicated(query).isEmpty());
        assertThatThrownBy(() -> replica.execute("INSERT INTO t VALUES (-1, 0)"))
            .hasMessageContaining("fired");
      }
      rig.assertEqual();
      assertThat(rig.replicated("SELECT count(*), max(v) FROM t"))
          .containsExactly("9|0.3333333333333333");
    }
  }

  @Test
  @OnTransports(value = KAFKA, only = true)
  void aSourceIsRefusedSinceItsLogReaderNeedsASessionOfItsOwn() throws Exception {
    Database source = SourceServer.POSTGRES.newDatabase();
    source.execute("CREATE TABLE t(id int PRIMARY KEY)");
    try (StreamFixture rig = new StreamFixture(TestServers.pgBouncer().inFrontOf(source), null)) {
      assertThat(rig.check().toString()).contains("connection pooler in transaction mode");
    }
  }
}
