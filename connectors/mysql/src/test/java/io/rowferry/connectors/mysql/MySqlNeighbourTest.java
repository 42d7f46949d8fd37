package io.rowferry.connectors.mysql;

import static io.rowferry.connectors.mysql.MySqlTestDialect.MYSQL;
import static io.rowferry.connectors.sqlite.SqliteTestDialect.SQLITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class MySqlNeighbourTest {
  @Test
  void aRunEndsWhileAnotherSessionRunsAStatementWithAnEmoji() throws Exception {
    Db source = SQLITE.create("CREATE TABLE t(id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    Db sink = MYSQL.create();
    try (Connection neighbour = sink.connect();
        Statement statement = neighbour.createStatement()) {
      FutureTask<Boolean> sleep =
          new FutureTask<>(() -> statement.execute("SELECT sleep(600), '😀'"));
      new Thread(sleep).start();
      await().until(() -> sink.rows("SHOW PROCESSLIST").toString().contains("sleep(600)"));
      try {
        Copy.of(source, sink, "t").runVerified();
        Db back = SQLITE.create();
        Copy.of(sink, back, "t")
            .with("mode", "incremental")
            .with("incremental.watermarkColumn", "id")
            .run();
        assertThat(back.all("t")).containsExactly("1");
        assertThat(sleep).isNotDone();
      } finally {
        statement.cancel();
      }
    }
  }
}
