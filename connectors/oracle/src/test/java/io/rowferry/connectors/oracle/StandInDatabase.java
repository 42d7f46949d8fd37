package io.rowferry.connectors.oracle;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One schema in an H2 database of its own, with Oracle's dictionary, snapshots and DDL. */
final class StandInDatabase {
  private static final String NAME = "\"([^\"]+)\"";
  private static final String ALTER = "(?s)(ALTER TABLE " + NAME + "\\." + NAME + ") ";
  private static final Pattern SWITCH =
      Pattern.compile(ALTER + "(DISABLE|ENABLE VALIDATE|ENABLE NOVALIDATE) CONSTRAINT " + NAME);
  private static final Pattern IDENTITY =
      Pattern.compile(ALTER + "MODIFY \\((\"[^\"]+\") (GENERATED .*) AS IDENTITY (.*)\\)");
  private static final Pattern DEFAULT =
      Pattern.compile(ALTER + "MODIFY \\((\"[^\"]+\") (DEFAULT .*)\\)");
  private static final Pattern TRIGGER =
      Pattern.compile(
          "CREATE TRIGGER \\w+ (AFTER INSERT ON \\w+ FOR EACH ROW) BEGIN INSERT INTO (\\S+) .*");

  private final String name;
  private final Map<String, String> disabledKeys = new ConcurrentHashMap<>();
  private final List<Connection> snapshots = new CopyOnWriteArrayList<>();
  private volatile int oldestReadable;

  StandInDatabase(String name) throws SQLException {
    this.name = name;
    try (Connection first =
        new org.h2.Driver()
            .connect(url() + ";DB_CLOSE_DELAY=-1;DB_CLOSE_ON_EXIT=FALSE", new Properties())) {
      run(first, "CREATE SCHEMA " + name);
      run(first, "RUNSCRIPT FROM 'classpath:/io/rowferry/connectors/oracle/dictionary.sql'");
    }
  }

  Connection open() throws SQLException {
    return new org.h2.Driver()
        .connect(
            url() + ";SCHEMA=" + name + ";SCHEMA_SEARCH_PATH=SYS;LOCK_TIMEOUT=60000;TIME ZONE=UTC",
            new Properties());
  }

  /** Runs SQL in a separate session, like an autonomous transaction. */
  void runApart(String sql) throws SQLException {
    try (Connection apart = open()) {
      define(apart, sql);
    }
  }

  synchronized int takeSnapshot() throws SQLException {
    Connection reader = open();
    reader.setAutoCommit(false);
    run(reader, "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SNAPSHOT");
    run(reader, "SELECT count(*) FROM marks");
    snapshots.add(reader);
    return snapshots.size() - 1;
  }

  void checkSnapshot(int number) throws SQLException {
    if (number >= snapshots.size()) {
      throw StandInErrors.of(8181, "specified number is not a valid system change number");
    }
  }

  Connection snapshot(int number) throws SQLException {
    if (number < oldestReadable) {
      throw StandInErrors.of(1555, "snapshot too old");
    }
    return snapshots.get(number);
  }

  void overwriteUndo() {
    oldestReadable = snapshots.size();
  }

  /** Runs DDL. H2 cannot disable a foreign key, so it is dropped and its definition kept. */
  void define(Connection session, String sql) throws SQLException {
    Matcher key = SWITCH.matcher(sql);
    Matcher identity = IDENTITY.matcher(sql);
    Matcher byDefault = DEFAULT.matcher(sql);
    Matcher trigger = TRIGGER.matcher(sql);
    if (key.matches() && key.group(4).equals("DISABLE")) {
      disabledKeys.put(
          key.group(5),
          run(session, "SELECT DB_OBJECT_SQL('CONSTRAINT', ?, ?)", name, key.group(5))
              .replaceAll(" INDEX \\S+| NOCHECK", ""));
      run(session, key.group(1) + " DROP CONSTRAINT \"" + key.group(5) + '"');
    } else if (key.matches()) {
      boolean checked = key.group(4).equals("ENABLE VALIDATE");
      run(session, disabledKeys.get(key.group(5)) + (checked ? "" : " NOCHECK"));
      run(
          session,
          "COMMENT ON CONSTRAINT \""
              + key.group(5)
              + "\" IS '"
              + (checked ? "" : "NOT ")
              + "VALIDATED'");
    } else if (identity.matches()) {
      String column = identity.group(1) + " ALTER COLUMN " + identity.group(4);
      run(session, column + " SET " + identity.group(5));
      if (identity.group(6).contains("LIMIT VALUE")) {
        run(
            session,
            column
                + " RESTART WITH "
                + run(
                    session,
                    "SELECT max(" + identity.group(4) + ") + 1 FROM \"" + identity.group(3) + '"'));
      } else if (identity.group(6).startsWith("(START WITH ")) {
        run(session, column + " RESTART WITH " + identity.group(6).split(" ", -1)[2]);
      }
    } else if (byDefault.matches()) {
      run(
          session,
          byDefault.group(1)
              + " ALTER COLUMN "
              + byDefault.group(4)
              + " SET "
              + byDefault.group(5));
    } else if (trigger.matches()) {
      run(
          session,
          "CREATE TRIGGER %s %s CALL '%s'"
              .formatted(trigger.group(2), trigger.group(1), StandInTrigger.class.getName()));
    } else {
      run(session, StandInSql.forH2(sql).replace(" RESTART START WITH ", " RESTART WITH "));
    }
  }

  /** Runs SQL and returns the first cell of its result, or null. */
  static String run(Connection session, String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = session.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      ResultSet result = statement.execute() ? statement.getResultSet() : null;
      return result != null && result.next() ? result.getString(1) : null;
    }
  }

  private String url() {
    return "jdbc:h2:mem:oracle_"
        + name
        + ";MODE=Oracle;DEFAULT_NULL_ORDERING=HIGH;NON_KEYWORDS=SECOND;TRACE_LEVEL_FILE=0";
  }
}
