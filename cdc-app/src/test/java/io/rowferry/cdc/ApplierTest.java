package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static io.rowferry.workflows.stream.TransportType.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The order and the company in which changes reach a replica. */
@OnTransports(DIRECT)
class ApplierTest {
  @ParameterizedTest
  @CsvSource({"POSTGRES,POSTGRES", "MYSQL,MYSQL"})
  void truncatesKeySwapsAndChildrenKeepTheirOrderWithTriggersAndKeysSuppressed(
      SourceServer source, SourceServer replica) throws Exception {
    try (StreamFixture rig = new StreamFixture(source, replica)) {
      rig.source.execute(
          "CREATE TABLE p(id int PRIMARY KEY, code varchar(9) UNIQUE)",
          "CREATE TABLE c(a int, b varchar(9), p int, PRIMARY KEY (a, b), FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE)",
          "CREATE TABLE scratch(id int PRIMARY KEY)",
          "INSERT INTO p VALUES (1, 'x'), (2, 'y'), (3, 'z')",
          "INSERT INTO c VALUES (1, 'a', 1), (1, 'b', 3)",
          "INSERT INTO scratch VALUES (1)");
      rig.start();
      if (replica == SourceServer.POSTGRES) {
        rig.replica.execute(
            "CREATE FUNCTION no() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE EXCEPTION ''fired''; END'",
            "CREATE TRIGGER no BEFORE INSERT OR DELETE ON p FOR EACH ROW EXECUTE FUNCTION no()");
      }
      rig.source.execute(
          "BEGIN",
          "UPDATE p SET code = 't' WHERE id = 1",
          "UPDATE p SET code = 'x' WHERE id = 2",
          "UPDATE p SET code = 'y' WHERE id = 1",
          "UPDATE c SET b = 'A' WHERE b = 'a'",
          "DELETE FROM p WHERE id = 3",
          "INSERT INTO p VALUES (4, 'z')",
          "INSERT INTO c VALUES (2, 'a', 4)",
          "COMMIT",
          "INSERT INTO scratch VALUES (2)",
          "TRUNCATE scratch",
          "INSERT INTO scratch VALUES (3)");
      rig.assertEqual();

      assertThat(rig.replicated("SELECT * FROM p ORDER BY id"))
          .containsExactly("1|y", "2|x", "4|z");
      assertThat(rig.replicated("SELECT * FROM c ORDER BY a")).containsExactly("1|A|1", "2|a|4");
      assertThat(rig.replicated("SELECT * FROM scratch")).containsExactly("3");
    }
  }

  @Test
  @OnTransports({KAFKA, DIRECT})
  void tablesWithoutAKeyTakeNoRowTwiceWhenTheNumberOfWorkersChanges() throws Exception {
    List<String> tables = List.of("a", "b", "c", "d");
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      for (String table : tables) {
        rig.source.execute(
            "CREATE TABLE " + table + "(v numeric)",
            "ALTER TABLE " + table + " REPLICA IDENTITY FULL");
      }
      for (int workers : List.of(3, 1, 2)) {
        rig.part("replica").put("concurrency", workers);
        rig.start();
        for (String table : tables) {
          rig.source.execute("INSERT INTO " + table + " VALUES (5.1), (5.10), (NULL)");
        }
        rig.stop();
      }
      rig.start();
      rig.catchUp();
      rig.source.execute("DELETE FROM a WHERE v::text = '5.10' OR v IS NULL");
      rig.assertEqual();

      assertThat(rig.replicated("SELECT v::text FROM a")).containsExactly("5.1", "5.1", "5.1");
      assertThat(rig.replicated("SELECT count(*) FROM d")).containsExactly("9");
    }
  }

  @Test
  @OnTransports(KAFKA)
  void aPartitionedTableIsFollowedAsOneAndACutoverMovesItsSequence() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE \"Odd, Name\"(id serial, \"a b\" int, PRIMARY KEY (id, \"a b\")) PARTITION BY LIST (\"a b\")",
          "CREATE TABLE one PARTITION OF \"Odd, Name\" FOR VALUES IN (1)",
          "CREATE TABLE two PARTITION OF \"Odd, Name\" FOR VALUES IN (2)");
      rig.start();
      rig.source.execute(
          "INSERT INTO \"Odd, Name\" (\"a b\") VALUES (1), (1), (2)",
          "UPDATE \"Odd, Name\" SET \"a b\" = 2 WHERE id = 1");
      rig.assertEqual();

      assertThat(rig.replicated("INSERT INTO \"Odd, Name\" (\"a b\") VALUES (1) RETURNING id"))
          .containsExactly("4");
      if (rig.usesKafka()) {
        assertThat(rig.topic("public.Odd__Name")).hasSize(6);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  @Tag("long")
  @OnTransports(value = KAFKA, only = true)
  void aStreamWithNoReplicaCanPublishTheRowsThatAreThere(SourceServer source) throws Exception {
    try (StreamFixture rig = new StreamFixture(source, null)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
      rig.part("kafka").put("snapshot", true).put("schemas", false);
      rig.start();
      rig.stop();
      rig.source.execute("INSERT INTO t VALUES (3)");
      rig.start();

      assertThat(
              rig.awaitTopic(
                  (source == SourceServer.POSTGRES ? "public" : rig.source.name()) + ".t", 3))
          .extracting(value -> value.path("op").asText() + value.at("/after/id"))
          .containsExactly("r1", "r2", "c3");
    }
  }
}
