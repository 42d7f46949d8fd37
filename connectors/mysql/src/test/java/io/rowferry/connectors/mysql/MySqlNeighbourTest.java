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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** While a statement has an emoji, MySQL lists no session's transaction, on the whole server. */
@Isolated
class MySqlNeighbourTest {
  @Test
  void runsAreRightWhileAnotherTransactionRunsAStatementWithAnEmoji() throws Exception {
    Db source = SQLITE.create("CREATE TABLE t(id int PRIMARY KEY)", "INSERT INTO t VALUES (2)");
    Db db = MYSQL.create("CREATE TABLE t(id int PRIMARY KEY)", "INSERT INTO t VALUES (9)");
    Db back = SQLITE.create();
    Copy incremental =
        Copy.of(db, back, "t")
            .with("mode", "incremental")
            .with("incremental.watermarkColumn", "id");
    try (Connection neighbour = db.connect();
        Statement statement = neighbour.createStatement()) {
      db.run("CREATE TABLE other(id int)");
      neighbour.setAutoCommit(false);
      statement.execute("INSERT INTO other VALUES (1)");
      FutureTask<Boolean> sleep =
          new FutureTask<>(() -> statement.execute("SELECT sleep(600), '😀'"));
      new Thread(sleep).start();
      await().until(() -> db.rows("SHOW PROCESSLIST").toString().contains("sleep(600)"));
      try {
        Copy.of(source, db, "t").run();
        assertThat(db.all("t")).containsExactly("2");
        assertThat(incremental.run().warnings())
            .anyMatch(text -> text.contains("no current list of its open transactions"));
        assertThat(sleep).isNotDone();
      } finally {
        statement.cancel();
      }
      sleep.get();
      statement.execute("INSERT INTO t VALUES (1)");
      neighbour.commit();
    }
    incremental.run();
    assertThat(back.all("t")).containsExactly("1", "2");
  }
}
