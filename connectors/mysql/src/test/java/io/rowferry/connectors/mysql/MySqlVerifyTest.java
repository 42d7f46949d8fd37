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
class MySqlVerifyTest extends RepairContract {
  @Override
  public TestDialect dialect() {
    return MYSQL;
  }

  @Test
  void valuesAreComparedAsTheSinksTypesKeepThem() {
    Db source =
        SQLITE.create(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, j TEXT, f TEXT, z TEXT, c TEXT)",
            "INSERT INTO t VALUES (1, '{\"bb\":1.50,\"a\":[1,2]}', '1.15', '007', 'a'), (2, '[1,2]', '8.29', '0', 'b')");
    sink.run(
        "CREATE TABLE t (id int PRIMARY KEY, j json, f double(7,2), z int(5) zerofill, c char(4))");
    Copy copy = Copy.of(source, sink, "t");
    copy.run();
    assertThat(differences(copy.verify())).isEmpty();

    sink.run("UPDATE t SET j = '[2,1]', f = 8.3 WHERE id = 2");
    source.run("UPDATE t SET c = 'a ' WHERE id = 1");
    assertThat(differences(copy.verify()))
        .containsExactly("t CHANGED id=2 [j, f]", "t REFUSED id=1 [c]");
  }

  @Override
  public List<TestDialect> sourcesInLongProfile() {
    return List.of(MYSQL, MARIADB, SQLITE);
  }
}
