package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;
import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.RepairContract;
import io.rowferry.testkit.contract.ShortFormInCi;
import java.util.List;
import org.junit.jupiter.api.Test;

@ShortFormInCi
class MariaDbVerifyTest extends RepairContract {
  @Override
  public TestDialect dialect() {
    return MARIADB;
  }

  @Test
  void anAddressIsComparedAsTheSinkFormatsIt() {
    Db source =
        SQLITE.create(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, a TEXT)",
            "INSERT INTO t VALUES (1, '2001:0DB8:0:0:0:0:0:1'), (2, '::1')");
    sink.run("CREATE TABLE t (id int PRIMARY KEY, a inet6)");
    Copy copy = Copy.of(source, sink, "t");
    copy.run();
    sink.run("UPDATE t SET a = '::2' WHERE id = 2");

    assertThat(differences(copy.verify())).containsExactly("t CHANGED id=2 [a]");
  }

  @Override
  public List<TestDialect> sourcesInLongProfile() {
    return List.of(MYSQL, MARIADB, SQLITE);
  }
}
