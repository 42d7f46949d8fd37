package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.workflows.stream.StreamSteps;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** After a cutover, the replica takes the application's inserts and repeats no number. */
@OnTransports(DIRECT)
class CutoverTest {
  @Test
  void sequencesTakeTheSourcesPositionOrTheHighestKey() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE deleted(id serial PRIMARY KEY)",
          "CREATE TABLE given(id serial PRIMARY KEY)",
          "CREATE SEQUENCE invoices");
      rig.start();
      rig.source.execute(
          "INSERT INTO deleted SELECT FROM generate_series(1, 3)",
          "DELETE FROM deleted WHERE id > 1",
          "INSERT INTO given VALUES (50)",
          "SELECT setval('invoices', 700)",
          "CREATE SEQUENCE later START 9",
          "SELECT nextval('later')");

      StreamSteps.CaughtUp replica = rig.catchUp();

      assertThat(replica.unmovedSequences()).isEmpty();
      assertThat(replica.missingDefaults()).isEmpty();
      assertThat(
              rig.replicated(
                  "SELECT nextval('deleted_id_seq'), nextval('given_id_seq'), nextval('invoices'), nextval('later')"))
          .containsExactly("4|51|701|10");
    }
  }

  @Test
  @Tag("long")
  void aKeyThatOnlyTheSourceGeneratesIsNamedUntilTheReplicaGeneratesItToo() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.MYSQL)) {
      rig.source.execute(
          "CREATE TABLE t(id serial PRIMARY KEY)",
          "INSERT INTO t SELECT FROM generate_series(1, 3)",
          "DELETE FROM t WHERE id > 1");
      rig.replica.execute("CREATE TABLE t(id int PRIMARY KEY)");
      rig.start();
      assertThat(rig.catchUp().missingDefaults()).containsExactly(rig.replica.name() + ".t.id");

      rig.replica.execute("ALTER TABLE t MODIFY id int AUTO_INCREMENT");
      assertThat(rig.catchUp().missingDefaults()).isEmpty();
      rig.replica.execute("INSERT INTO t VALUES ()");
      assertThat(rig.replicated("SELECT id FROM t ORDER BY id")).containsExactly("1", "4");
    }
  }
}
