package io.rowferry.connectors.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.DdlExecutor;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.sink.Savepoints;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.testkit.Db;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The writes of a stream, and what a failure leaves of their transaction. */
class DuckDbRowEditorTest {
  private static final TableName TABLE = new TableName("main", "t");

  private static void inSession(Db db, Consumer<SinkSession> work) {
    try (Store<SinkSession> store =
            new DuckDbConnector()
                .openSink(new StoreAddress(db.database().url(), null, null, Map.of()));
        SinkSession session = store.session()) {
      work.accept(session);
    }
  }

  /** Each row has bars between its cells. A dash is NULL. */
  private static RowBatch rows(String... rows) {
    RowBatch batch = new RowBatch(rows[0].split("\\|", -1).length, rows.length);
    Stream.of(rows)
        .flatMap(row -> Stream.of(row.split("\\|", -1)))
        .forEach(cell -> batch.addText(cell.equals("-") ? null : cell));
    return batch;
  }

  @Test
  void updatesThatMoveOrRepeatAKeyApplyInOrder() {
    Db db =
        DuckDbTestDialect.DUCKDB.create(
            "CREATE TABLE t(id int PRIMARY KEY, v text)",
            "INSERT INTO t VALUES (1,'a'),(2,'b'),(5,'e')");
    inSession(
        db,
        session -> {
          List<Column> all = session.catalog().describe(TABLE).columns();
          RowEditor editor = session.get(RowEditor.class);
          editor.update(TABLE, all, all.subList(0, 1), rows("3|b|2", "2|a|1", "4|moved|3"));
          editor.update(TABLE, all.subList(1, 2), all.subList(0, 1), rows("first|5", "last|5"));
          assertThatThrownBy(
                  () ->
                      editor.update(
                          TABLE, all.subList(1, 2), all.subList(0, 1), rows("x|2", "y|9")))
              .hasMessageContaining("no such row");
          session.commit();
        });
    assertThat(db.all("t")).containsExactly("2|a", "4|moved", "5|last");
  }

  @Test
  void aDeleteTakesOneExactRowForEachThatIsGiven() {
    Db db =
        DuckDbTestDialect.DUCKDB.create(
            "CREATE TABLE t(s text COLLATE nocase, v int)",
            "INSERT INTO t VALUES ('A',1),('a',1),('n',NULL),('n',NULL)");
    inSession(
        db,
        session -> {
          List<Column> all = session.catalog().describe(TABLE).columns();
          RowEditor editor = session.get(RowEditor.class);
          editor.put(TABLE, all, List.of(), rows("n|-", "new|2", "new|2"));
          editor.deleteOneEach(TABLE, all, rows("a|1", "n|-", "n|-", "new|2"));
          assertThatThrownBy(() -> editor.deleteOneEach(TABLE, all, rows("n|-", "n|-")))
              .hasMessageContaining("no such row");
          session.commit();
        });
    assertThat(db.all("t")).containsExactly("A|1", "new|2", "n|<null>");
  }

  @Test
  void editsBeforeARefusedRowAreUndone() {
    for (String key : List.of("", " PRIMARY KEY")) {
      Db db =
          DuckDbTestDialect.DUCKDB.create(
              "CREATE TABLE t(id int" + key + ", v text NOT NULL)",
              "INSERT INTO t VALUES (1,'a'),(2,'b'),(3,'c'),(4,'d')");
      inSession(
          db,
          session -> {
            List<Column> all = session.catalog().describe(TABLE).columns();
            List<Column> id = all.subList(0, 1);
            RowEditor editor = session.get(RowEditor.class);
            editor.put(TABLE, all, List.of("id"), rows("5|earlier"));
            Runnable refused =
                () -> {
                  editor.deleteOneEach(TABLE, all, rows("4|d"));
                  editor.vacate(TABLE, id, rows("1", "5"));
                  editor.update(TABLE, all, id, rows("7|moved|2", "8|again|7"));
                  editor.update(TABLE, all.subList(1, 2), id, rows("changed|3"));
                  editor.put(TABLE, all, List.of("id"), rows("1|-"));
                };
            assertThatThrownBy(() -> Savepoints.ifSupported(session, refused))
                .isInstanceOfSatisfying(
                    StoreException.class,
                    e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.BAD_ROW));
            session.commit();

            Runnable late =
                () -> {
                  editor.put(TABLE, all, List.of("id"), rows("6|f"));
                  editor.put(TABLE, all, List.of("id"), rows("7|-"));
                };
            assertThatThrownBy(() -> Savepoints.ifSupported(session, late))
                .hasMessageContaining("cannot undo");
            assertThatThrownBy(session::commit).isInstanceOf(StoreException.class);
          });
      assertThat(db.all("t")).containsExactly("1|a", "2|b", "3|c", "4|d", "5|earlier");
    }
  }

  @Test
  void nothingCommitsToAFileThatHasBeenDeleted() {
    Path file = DuckDbTestDialect.newFile("deleted.duckdb");
    inSession(
        DuckDbTestDialect.DUCKDB.at(file).run("CREATE TABLE t(id int)"),
        session -> {
          session.load(TABLE, session.catalog().describe(TABLE).columns(), RowStream.of(rows("1")));
          assertThat(file.toFile().delete()).isTrue();
          assertThatThrownBy(session::commit).hasMessageContaining("deleted or replaced");
        });
  }

  @Test
  void anAlteredTableOpensAfterACrash() throws Exception {
    String table = "CREATE TABLE t(id int, seen timestamptz DEFAULT now())";
    String alter = "ALTER TABLE t ADD more int DEFAULT 7";
    Path file = DuckDbTestDialect.newFile("altered.duckdb");
    inSession(
        DuckDbTestDialect.DUCKDB.at(file).run(table),
        session -> {
          session.get(DdlExecutor.class).execute(alter);
          session.commit();
          assertThat(Path.of(file + ".wal").toFile().length()).isZero();
        });

    // This leaves what a crash before that checkpoint would.
    Db crashed =
        DuckDbTestDialect.DUCKDB
            .create(table, "INSERT INTO t(id) VALUES (1)")
            .run("PRAGMA disable_checkpoint_on_shutdown", alter);
    inSession(
        crashed,
        session -> assertThat(session.get(RowEditor.class).columnNames(TABLE)).contains("more"));
    assertThat(crashed.rows("SELECT id, more FROM t")).containsExactly("1|7");
  }

  @Test
  void aTransactionThatDuckDbHasEndedNeverSeemsToCommit() {
    Db db =
        DuckDbTestDialect.DUCKDB.create(
            "CREATE TABLE t(s text)", "CREATE UNIQUE INDEX one ON t(lower(s))");
    inSession(
        db,
        session -> {
          List<Column> all = session.catalog().describe(TABLE).columns();
          session.load(TABLE, all, RowStream.of(rows("a")));
          assertThatThrownBy(
                  () ->
                      Savepoints.ifSupported(
                          session, () -> session.load(TABLE, all, RowStream.of(rows("A")))))
              .isInstanceOf(StoreException.class);
          assertThatThrownBy(session::commit)
              .isInstanceOfSatisfying(
                  StoreException.class,
                  e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.PERMANENT))
              .hasMessageContaining("Constraint Error");
          session.load(TABLE, all, RowStream.of(rows("undone")));
          session.rollback();
          session.load(TABLE, all, RowStream.of(rows("kept")));
          session.commit();
        });
    assertThat(db.all("t")).containsExactly("kept");
  }
}
