package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static io.rowferry.workflows.stream.TransportType.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Labels, partitions and column names of MySQL and MariaDB, which are not in the logged rows. */
@OnTransports(DIRECT)
class BinlogDefinitionTest {
  @ParameterizedTest
  @CsvSource({"MYSQL,POSTGRES", "MARIADB,MYSQL"})
  @OnTransports(KAFKA)
  void labelsOutsideTheBasicPlaneArriveWhole(SourceServer source, SourceServer replica)
      throws Exception {
    try (StreamFixture rig = new StreamFixture(source, replica)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, e enum('ok👍','no👎','why?','it''s\\na\\\\b') DEFAULT 'no👎', s set('a👍','b','c👎'))",
          "INSERT INTO t VALUES (0, 'ok👍', 'c👎')");
      rig.start();
      rig.source.execute(
          "INSERT INTO t VALUES (1, 'ok👍', 'a👍,c👎'), (2, DEFAULT, 'b'), (3, 'why?', ''), (4, 4, NULL)");

      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM t ORDER BY id"))
          .containsExactly(
              "0|ok👍|c👎", "1|ok👍|a👍,c👎", "2|no👎|b", "3|why?|", "4|it's\na\\b|NULL");
      if (rig.usesKafka()) {
        assertThat(rig.topic(rig.source.name() + ".t").get(0).at("/payload/after").toString())
            .isEqualTo("{\"id\":1,\"e\":\"ok👍\",\"s\":\"a👍,c👎\"}");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MYSQL"})
  @Tag("long")
  @OnTransports(KAFKA)
  void labelsThatAreAddedOrMovedAreFollowed(SourceServer replica) throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL, replica)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, e enum('a','b'))", "INSERT INTO t VALUES (1, 'b')");
      rig.start();
      rig.source.execute(
          "ALTER TABLE t MODIFY e enum('a','b','c🚢')", "INSERT INTO t VALUES (2, 3)");
      rig.assertEqual();
      assertThat(rig.replicated("SELECT e FROM t ORDER BY id")).containsExactly("b", "c🚢");
      assertThat(rig.loads).hasSize(1);

      rig.stop();
      rig.source.execute(
          "ALTER TABLE t MODIFY e enum('a','b','c🚢','d')",
          "INSERT INTO t VALUES (3, 'd')",
          "ALTER TABLE t MODIFY e enum('d','c🚢','b','a')",
          "INSERT INTO t VALUES (4, 'a')");
      rig.start();
      rig.assertEqual();
      assertThat(rig.replicated("SELECT e FROM t ORDER BY id"))
          .containsExactly("b", "c🚢", "d", "a");
      if (rig.usesKafka()) {
        assertThat(rig.topic(rig.source.name() + ".t"))
            .map(value -> value.at("/payload/after/e").asText())
            .containsExactly("c🚢", "d", "a");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MYSQL", "MARIADB"})
  @Tag("long")
  void partitionsThatAreTruncatedDroppedOrExchangedAreFollowed(SourceServer source)
      throws Exception {
    try (StreamFixture rig = new StreamFixture(source, SourceServer.POSTGRES)) {
      rig.source.execute(
          """
          CREATE TABLE t(id int PRIMARY KEY) PARTITION BY RANGE (id) (
            PARTITION a VALUES LESS THAN (10), PARTITION b VALUES LESS THAN (20),
            PARTITION c VALUES LESS THAN (30), PARTITION d VALUES LESS THAN MAXVALUE)""",
          "INSERT INTO t VALUES (1), (11), (21), (31)",
          "CREATE TABLE spare(id int PRIMARY KEY)",
          "INSERT INTO spare VALUES (22)");
      rig.start();

      rig.source.execute("ALTER TABLE t TRUNCATE PARTITION a");
      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM t ORDER BY 1")).containsExactly("11", "21", "31");

      rig.source.execute("ALTER TABLE t DROP PARTITION b");
      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM t ORDER BY 1")).containsExactly("21", "31");

      rig.source.execute(
          "ALTER TABLE t EXCHANGE PARTITION c WITH TABLE spare", "INSERT INTO t VALUES (2)");
      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM t ORDER BY 1")).containsExactly("2", "22", "31");
      assertThat(rig.replicated("SELECT * FROM spare")).containsExactly("21");
    }
  }

  @Test
  void aRenamedColumnIsRenamedInTheReplicaWithoutALoad() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, a int, b varchar(3))",
          "INSERT INTO t VALUES (1, 10, 'x')");
      rig.part("schemaChanges").put("apply", true);
      rig.start();
      rig.replica.execute("CREATE VIEW report AS SELECT id, a FROM t");

      rig.source.execute("ALTER TABLE t RENAME COLUMN a TO c", "INSERT INTO t VALUES (2, 20, 'y')");
      rig.assertEqual();
      rig.source.execute(
          "ALTER TABLE " + rig.source.name() + ".t CHANGE `B` d varchar(3), RENAME COLUMN id TO k",
          "UPDATE t SET d = 'z' WHERE k = 2");
      rig.assertEqual();

      assertThat(rig.replicated("SELECT k, c, d FROM t ORDER BY 1"))
          .containsExactly("1|10|x", "2|20|z");
      assertThat(rig.replicated("SELECT * FROM report ORDER BY 1")).containsExactly("1|10", "2|20");
      assertThat(rig.loads).hasSize(1);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"DROP b, ADD b int | 1 10 NULL", "MODIFY g int AS (a * 3) STORED | 1 10 20"})
  @Tag("long")
  void aColumnThatGetsOtherValuesUnderItsOldNameIsFollowed(String clauses, String row)
      throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, a int, g int AS (a * 2) STORED, b int)",
          "INSERT INTO t (id, a, b) VALUES (1, 10, 20)");
      rig.part("schemaChanges").put("apply", true);
      rig.start();
      rig.source.execute("ALTER TABLE t " + clauses, "INSERT INTO t (id, a, b) VALUES (2, 3, 4)");

      rig.assertEqual();
      assertThat(rig.replicated("SELECT id, a, b FROM t ORDER BY id"))
          .containsExactly(row.replace(' ', '|'), "2|3|4");
    }
  }

  @Test
  @Tag("long")
  void columnsThatSwapNamesStopTheStream() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, a int, b int)", "INSERT INTO t VALUES (1, 10, 20)");
      rig.part("schemaChanges").put("apply", true);
      rig.start();
      rig.source.execute("ALTER TABLE t CHANGE a b int, CHANGE b a int");

      assertThat(rig.failure()).contains("the name of another", "reload");
      assertThat(rig.replicated("SELECT id, a, b FROM t")).containsExactly("1|10|20");
    }
  }

  @Test
  @Tag("long")
  @OnTransports(value = KAFKA, only = true)
  void aChangeWithAZeroDateIsAlsoKeptInFullBesideItsEnvelope() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.MYSQL, null)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY, d date)");
      rig.start();
      rig.source.execute(
          "SET sql_mode = ''", "INSERT INTO t VALUES (1, '2000-10-10'), (2, '0000-00-00')");

      assertThat(rig.awaitTopic(rig.source.name() + ".t", 2)).hasSize(2);
      assertThat(rig.awaitTopic("envelopes.DLT", 1))
          .map(letter -> letter.path("cause").asText())
          .containsExactly("An envelope cannot hold a date whose month or day is zero.");
      assertThat(rig.progress().warnings()).anyMatch(warning -> warning.contains("envelopes.DLT"));
    }
  }
}
