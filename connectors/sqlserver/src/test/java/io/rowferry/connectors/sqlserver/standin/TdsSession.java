package io.rowferry.connectors.sqlserver.standin;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** One login, with its connection to H2, its transaction and its locks. */
final class TdsSession {
  final int id = SqlServerStandIn.IDS.incrementAndGet();
  final StandInCatalog contents;
  final boolean owner;

  /** The tables in which its transaction holds locks. */
  final Set<StandInCatalog.Relation> locked = ConcurrentHashMap.newKeySet();

  volatile boolean busy;
  volatile LocalDateTime lastEnd = LocalDateTime.now(ZoneOffset.UTC);
  final Socket socket;
  private final Connection h2;
  private final Deque<Runnable> undoing = new ArrayDeque<>();
  private String lockTimeout = "600000";

  /** Takes a whole result. */
  interface Result {
    void accept(List<String> names, List<TdsType> types, List<List<Object>> rows);
  }

  private interface Work<T> {
    T on(Statement statement) throws SQLException;
  }

  TdsSession(StandInCatalog contents, boolean owner, Socket socket) {
    this.contents = contents;
    this.owner = owner;
    this.socket = socket;
    try {
      h2 = contents.connect(";SCHEMA=dbo;TIME ZONE=UTC;LOCK_TIMEOUT=" + lockTimeout);
    } catch (SQLException e) {
      throw TdsError.of(e);
    }
    contents.sessions.add(this);
    BuiltinFunctions.SESSION.set(this);
  }

  /** A setting that a procedure changes is restored when the procedure ends. */
  void scoped(Runnable procedure) {
    String before = lockTimeout;
    try {
      procedure.run();
    } finally {
      setLockTimeout(before);
    }
  }

  void query(String sql, Result result) {
    call(
        statement -> {
          ResultSet set = statement.executeQuery(sql);
          List<String> names = new ArrayList<>();
          List<TdsType> types = new ArrayList<>();
          for (int i = 1; i <= set.getMetaData().getColumnCount(); i++) {
            names.add(set.getMetaData().getColumnLabel(i));
            types.add(TdsType.of(set.getMetaData(), i));
          }
          List<List<Object>> rows = new ArrayList<>();
          while (set.next()) {
            List<Object> row = new ArrayList<>();
            for (TdsType type : types) {
              row.add(type.read(set, row.size() + 1));
            }
            rows.add(row);
          }
          result.accept(names, types, rows);
          return true;
        });
  }

  long number(String sql) {
    return call(
        statement -> {
          ResultSet set = statement.executeQuery(sql);
          return set.next() ? set.getLong(1) : 0;
        });
  }

  long update(String sql) {
    return call(statement -> statement.executeLargeUpdate(sql));
  }

  void insert(String sql, List<StandInCatalog.Field> fields, List<List<Object>> rows) {
    try (PreparedStatement insert = h2.prepareStatement(sql)) {
      for (List<Object> row : rows) {
        for (int i = 0; i < row.size(); i++) {
          insert.setObject(i + 1, fields.get(i).type().stored(row.get(i)));
        }
        insert.executeUpdate();
      }
    } catch (SQLException e) {
      throw TdsError.of(e);
    }
  }

  boolean autoCommits() {
    return call(statement -> h2.getAutoCommit());
  }

  void define(String sql) {
    end("COMMIT");
    update(sql);
  }

  void onRollback(Runnable undo) {
    if (!autoCommits()) {
      undoing.push(undo);
    }
  }

  /** The stand-in checks foreign keys, but never cascades. */
  void enforce(StandInCatalog.Key key) {
    String filled =
        key.columns().stream()
            .map(column -> "c." + TransactSqlBatch.quote(column) + " IS NOT NULL")
            .collect(joining(" AND "));
    String same =
        IntStream.range(0, key.columns().size())
            .mapToObj(
                i ->
                    "p."
                        + TransactSqlBatch.quote(key.parentColumns().get(i))
                        + " = c."
                        + TransactSqlBatch.quote(key.columns().get(i)))
            .collect(joining(" AND "));
    if (key.trusted()
        && number(
                "SELECT 1 FROM "
                    + key.table().inH2()
                    + " c WHERE "
                    + filled
                    + " AND NOT EXISTS (SELECT 1 FROM "
                    + key.parent().inH2()
                    + " p WHERE "
                    + same
                    + ")")
            == 1) {
      throw new TdsError(
          547, "The statement conflicted with the FOREIGN KEY constraint \"" + key.name() + "\".");
    }
  }

  void close() {
    end("ROLLBACK");
    call(
        statement -> {
          h2.close();
          return true;
        });
    contents.sessions.remove(this);
    contents.locks.releaseAll(id);
  }

  void kill(int session) {
    if (!autoCommits()) {
      throw new TdsError(6115, "KILL command cannot be used inside user transactions.");
    }
    for (TdsSession other : contents.sessions) {
      try {
        if (other.id == session) {
          other.socket.close();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  void end(String verb) {
    update(verb);
    if (verb.equals("ROLLBACK")) {
      undoing.forEach(Runnable::run);
    }
    undoing.clear();
    locked.clear();
  }

  void setLockTimeout(String millis) {
    if (!millis.equals(lockTimeout)) {
      lockTimeout = millis;
      update("SET LOCK_TIMEOUT " + millis);
    }
  }

  private <T> T call(Work<T> work) {
    try (Statement statement = h2.createStatement()) {
      statement.setEscapeProcessing(false);
      return work.on(statement);
    } catch (SQLException e) {
      throw TdsError.of(e);
    }
  }
}
