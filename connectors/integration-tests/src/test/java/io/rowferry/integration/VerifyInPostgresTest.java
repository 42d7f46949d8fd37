package io.rowferry.integration;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MARIADB;
import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.CrossEngineOnly;
import io.rowferry.testkit.contract.VerifyContract;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Verification of a PostgreSQL sink, with the sources that its own module cannot depend on. */
@CrossEngineOnly
class VerifyInPostgresTest extends VerifyContract {
  @Override
  public TestDialect dialect() {
    return POSTGRES;
  }

  @Override
  public List<TestDialect> sources() {
    return List.of(MYSQL, MARIADB, SQLITE);
  }

  @Test
  @Tag("cross-engine")
  void textsAreComparedAsTheSinksOwnTypesFormatThem() {
    Db source =
        SQLITE.create(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, iv TEXT, ip TEXT, a TEXT, j TEXT, n TEXT)",
            "INSERT INTO t VALUES (1, '90 minutes', '10.0.0.1/32', '{a, \"b\"}', '{\"b\":1e2,  \"a\":[\"\\u00e9\", {}]}', '007.50'), (2, NULL, NULL, '{abc}', '[1, 2]', '-0')");
    sink.run(
        "CREATE TABLE t (id int PRIMARY KEY, iv interval, ip inet, a varchar(3)[], j jsonb, n numeric)");
    Copy copy = Copy.of(source, sink, "t");
    copy.run();
    assertThat(differences(copy.verify())).isEmpty();

    sink.run("UPDATE t SET iv = '91 minutes', j = '{\"a\":100, \"b\":[\"é\", {}]}' WHERE id = 1");
    source.run("UPDATE t SET a = '{abcd}' WHERE id = 2");
    assertThat(differences(copy.verify()))
        .containsExactly("t CHANGED id=1 [iv, j]", "t REFUSED id=2 [a]");
  }
}
