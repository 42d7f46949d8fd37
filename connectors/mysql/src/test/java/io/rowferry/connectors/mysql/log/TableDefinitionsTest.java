package io.rowferry.connectors.mysql.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.table.TableName;
import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After each statement, the followed columns are those of the server's own catalog. */
class TableDefinitionsTest {
  private static final String SHARED =
      """
      CREATE TABLE t (id int, `index` int, a varchar(9) DEFAULT 'x, y' COMMENT 'FIRST', b decimal(9,2), PRIMARY KEY (id), KEY k (a, b), CONSTRAINT c CHECK (b IN (1, 2)))
      CREATE TABLE IF NOT EXISTS t (other int)
      CREATE TEMPORARY TABLE scratch (x int)
      ALTER TABLE t ADD c int FIRST, ADD COLUMN `key` int AFTER c, ADD INDEX i (id), ADD d int AFTER `KEY`
      alter table t add (e int, f enum('a,b', ')')), add unique (e)
      ALTER TABLE t DROP `index`, DROP INDEX i, MODIFY c bigint AFTER f
      ALTER TABLE t CHANGE d `é``x` int FIRST, ADD d int AFTER `é``x`
      ALTER TABLE t ADD g int AFTER h, CHANGE E h int
      ALTER TABLE t RENAME COLUMN g TO first, RENAME INDEX k TO k2, ALTER a SET DEFAULT 'z'
      ALTER TABLE t /* DROP a, */ /*!50000 ADD later int AFTER first */
      ALTER TABLE t DROP d, ADD d text
      CREATE TABLE u LIKE t
      CREATE TABLE v (LIKE u)
      ALTER TABLE u DROP f, RENAME TO w
      RENAME TABLE t TO old, w TO t, old TO w
      CREATE TABLE p (id int) PARTITION BY LIST (id) (PARTITION a VALUES IN (1), PARTITION id VALUES IN (2), PARTITION c VALUES IN (3))
      ALTER TABLE p DROP PARTITION id, c
      ALTER TABLE p ADD x int FIRST REMOVE PARTITIONING
      DROP TABLE IF EXISTS v, missing, w
      """;

  private static final String OF_MARIADB =
      """
      CREATE OR REPLACE TABLE p (id int, y int)
      ALTER ONLINE TABLE p WAIT 5 ADD IF NOT EXISTS y text FIRST, ADD COLUMN IF NOT EXISTS z int, DROP IF EXISTS none
      SET STATEMENT lock_wait_timeout = 9 FOR ALTER TABLE p CHANGE COLUMN IF EXISTS z zz int FIRST
      RENAME TABLE IF EXISTS missing TO t, p TO q
      """;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void followsWhatTheServerDoes(boolean mariaDb) throws SQLException {
    Database database = (mariaDb ? TestServers.mariadb() : TestServers.mysql()).createDatabase();
    TableDefinitions definitions = new TableDefinitions(List.of(database.name()), false);
    try (Connection connection = database.connect();
        Statement server = connection.createStatement()) {
      for (String sql : (SHARED + (mariaDb ? OF_MARIADB : "")).lines().toList()) {
        server.execute(sql);
        definitions.apply(sql, database.name());
        for (String table : List.of("t", "u", "v", "w", "p", "q", "old")) {
          assertThat(definitions.columns(new TableName(database.name(), table)).orElse(List.of()))
              .as("%s after %s", table, sql)
              .map(ColumnDefinition::name)
              .isEqualTo(catalog(server, table));
        }
      }
    }
  }

  private static List<String> catalog(Statement server, String table) throws SQLException {
    List<String> columns = new ArrayList<>();
    try (ResultSet row =
        server.executeQuery(
            "SELECT column_name FROM information_schema.columns WHERE table_schema = database() AND table_name = '"
                + table
                + "' ORDER BY ordinal_position")) {
      while (row.next()) {
        columns.add(row.getString(1));
      }
    }
    return columns;
  }
}
