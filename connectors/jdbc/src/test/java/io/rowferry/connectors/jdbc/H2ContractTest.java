package io.rowferry.connectors.jdbc;

import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.contract.ShortFormInCi;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.h2.tools.Server;
import org.junit.jupiter.api.Test;

@ShortFormInCi
class H2ContractTest implements JdbcContract {
  @Override
  public JdbcDb create() {
    return JdbcDb.h2();
  }

  @Test
  void typesThatJdbcDoesNotDefineAreReadAsTextAndNeverWritten() {
    String table =
        "CREATE TABLE t(id int PRIMARY KEY, j json, f decfloat, at_ timestamp(9) with time zone, u uuid)";
    JdbcDb source =
        create()
            .run(
                table,
                "INSERT INTO t VALUES (1, JSON '{\"a\":1}', 1.5, '2024-05-06 07:08:09.123456789+05:30', '00000000-0000-4000-8000-00000000000a')");
    JdbcDb copy = create();
    Copy.of(source, copy, "t").run();
    assertThat(copy.rows("SELECT * FROM t")).isEqualTo(source.rows("SELECT * FROM t"));
    Db other = SQLITE.create();
    Copy.of(source, other, "t").runVerified();
    assertThat(other.rows("SELECT at_ FROM t"))
        .containsExactly("2024-05-06 07:08:09.123456789+05:30");
    assertThat(Copy.of(source, create().run(table), "t").failure())
        .contains("Column J", "cannot be written exactly");
    source.run("ALTER TABLE t ADD list int ARRAY");
    assertThat(Copy.of(source, create(), "t").failure())
        .contains("Column LIST", "cannot read as exact text");
  }

  @Test
  void aTableIsNotCopiedOntoItselfUnderAnotherUrl() throws SQLException {
    JdbcDb db = create().run("CREATE TABLE t(id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
    Server other = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
    try {
      JdbcDb alias = new JdbcDb(db.url().replaceFirst(":\\d+/", ":" + other.getPort() + "/"));
      Copy copy = Copy.of(db, alias, "t").with("source.where", "id = 1");

      assertThat(copy.failure()).contains("onto itself");
      assertThat(db.rows("SELECT * FROM t")).containsExactly("1", "2");
      assertThat(copy.with("sink.table", "u").run().warnings())
          .anyMatch(text -> text.contains("only through its JDBC driver"));
      assertThat(db.leftovers()).isEmpty();
    } finally {
      other.stop();
    }
  }

  @Test
  void theDriverIsFoundByItsUrlOrItsName() {
    JdbcDb source = create().run("CREATE TABLE t AS SELECT 1 AS id");
    JdbcDb sink = create();
    Copy.of(source, sink, "t").with("source.parameters", Map.of("driver", "org.h2.Driver")).run();
    assertThat(sink.rows("SELECT * FROM t")).containsExactly("1");
    for (String name : List.of("org.postgresql.Driver", "java.lang.String")) {
      assertThat(
              Copy.of(source, sink, "t")
                  .with("source.parameters", Map.of("driver", name))
                  .failure())
          .contains("has a JDBC driver called " + name);
    }
    assertThat(Copy.to(source, "jdbc:postgres:shop", "t").failure())
        .contains("jdbc:postgresql:", "ROWFERRY_DRIVERS_DIR");
    assertThat(Copy.of(source, sink, "t").with("sink.password", "wrong").failure())
        .contains("Wrong user name or password");
  }
}
