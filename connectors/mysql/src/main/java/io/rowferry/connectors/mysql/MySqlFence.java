package io.rowferry.connectors.mysql;

import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.ShortDigest;
import io.rowferry.connectors.change.WriteFence;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A fence of triggers that all read one row. They read it with a shared lock, so they see its
 * latest value whatever their snapshot, and they hold that lock until their transaction ends.
 * Updating the row therefore waits for exactly the transactions that have written.
 */
record MySqlFence(SqlConnection connection) implements WriteFence {
  private static final String VARIABLE = "@rowferry_fence";
  private static final List<String> EVENTS = List.of("INSERT", "UPDATE", "DELETE");
  private static final int LOCK_WAIT_TIMEOUT = 1205;
  private static final int DEADLOCK = 1213;

  private static final String TRIGGER =
      """
      CREATE TRIGGER %s BEFORE %s ON %s FOR EACH ROW BEGIN
        DECLARE raised_by varchar(100);
        IF NOT (CAST(%s AS BINARY) <=> %s) THEN
          SELECT holder INTO raised_by FROM %s WHERE id = 1 LOCK IN SHARE MODE;
          IF raised_by IS NOT NULL THEN
            SIGNAL SQLSTATE '45000'
              SET MESSAGE_TEXT = 'Rowferry has fenced this table for a cutover, so it takes no writes';
          END IF;
        END IF;
      END""";

  /** A user's trigger that does nothing in a session which passes a fence. */
  private static final Pattern GUARDED =
      Pattern.compile(
          "(?is)\\s*(BEGIN\\s+)?IF\\s+"
              + VARIABLE
              + "\\s+IS\\s+NULL\\s+THEN\\b.*\\bEND\\s+IF\\s*;?\\s*(END\\s*)?");

  private record Trigger(TableName name, TableName table, String event) {}

  /** Lets a new connection pass the fence that its address names, if it names one. */
  static void pass(Connection connection, StoreAddress address) throws SQLException {
    String name = address.parameters().get(PASS);
    if (name != null) {
      try (PreparedStatement statement = connection.prepareStatement("SET " + VARIABLE + " = ?")) {
        statement.setString(1, name);
        statement.execute();
      }
    }
  }

  /** The names of the user's triggers that act on this session's writes. */
  List<String> firingTriggers(TableName table) {
    return connection
        .query(
            "SELECT trigger_name, action_statement, "
                + VARIABLE
                + " IS NOT NULL FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?",
            row ->
                Map.entry(
                    row.getString(1),
                    row.getBoolean(3)
                        && GUARDED.matcher(String.valueOf(row.getString(2))).matches()),
            table.schema(),
            table.name())
        .stream()
        .filter(trigger -> !trigger.getValue() && !trigger.getKey().startsWith(PREFIX))
        .map(Map.Entry::getKey)
        .toList();
  }

  @Override
  public void check(Scope fence, CheckFindings findings) {
    MySqlPrivileges privileges = new MySqlPrivileges(connection);
    privileges
        .toFence(fence.tables())
        .forEach(missing -> findings.problem(missing.problem(), missing.grant() + ";"));
    findings.unless(
        privileges.hasGlobally("SUPER")
            || connection.number("SELECT @@log_bin AND NOT @@log_bin_trust_function_creators") == 0,
        "The fence is made of triggers, and with its binary log on, this server lets only SUPER create them.",
        "SET GLOBAL log_bin_trust_function_creators = 1;");
    findings.unless(
        !new MySqlReplication(connection).hasChannel(),
        "The source is a replica. Replicated rows fire no trigger, so the fence would not stop the writers of its primary.",
        "Stop those writers yourself, and cut over without --fence. If it no longer replicates, run RESET REPLICA ALL on it.");
    connection.commit();
  }

  @Override
  public List<TableName> install(Scope fence) {
    TableName state = createState(fence);
    Set<Map.Entry<TableName, String>> present =
        triggers(fence).stream()
            .map(trigger -> Map.entry(trigger.table(), trigger.event()))
            .collect(toSet());
    List<TableName> busy = new ArrayList<>();
    for (TableName table : fence.tables()) {
      List<String> statements =
          EVENTS.stream()
              .filter(event -> !present.contains(Map.entry(table, event)))
              .map(event -> createTrigger(fence, table, event, state))
              .toList();
      if (!statements.isEmpty() && exists(table) && !alterUnlessBusy(statements)) {
        busy.add(table);
      }
    }
    connection.commit();
    return busy;
  }

  @Override
  public boolean raise(Scope fence, String holder, Duration limit) {
    long end = System.nanoTime() + limit.toNanos();
    String state = quoted(createState(fence));
    try {
      for (long left = limit.toNanos(); left > 0; left = end - System.nanoTime()) {
        connection.execute(
            "SET innodb_lock_wait_timeout = " + Math.max(1, Duration.ofNanos(left).toSeconds()));
        try {
          if (connection.execute(
                  "UPDATE " + state + " SET holder = ? WHERE id = 1 AND coalesce(holder, ?) = ?",
                  holder,
                  holder,
                  holder)
              == 0) {
            throw WriteFence.raisedByAnother();
          }
          connection.commit();
          return true;
        } catch (StoreException e) {
          // A new writer may wait for the fence while it holds a row that an earlier one needs.
          if (!isBusy(e)) {
            throw e;
          }
          connection.rollback();
        }
      }
      return false;
    } finally {
      connection.reset("SET innodb_lock_wait_timeout = DEFAULT");
    }
  }

  /** The lock makes it wait for a commit that is still under way. */
  @Override
  public Optional<String> holder(Scope fence) {
    Optional<String> holder =
        stateTable(fence)
            .flatMap(
                state ->
                    connection.text("SELECT holder FROM " + quoted(state) + " LOCK IN SHARE MODE"));
    connection.commit();
    return holder;
  }

  /**
   * TRUNCATE and ALTER TABLE remove rows without a trigger, so the text has the server's counts.
   */
  @Override
  public Optional<String> state(Scope fence, long ownAlters) {
    List<String> triggers = triggers(fence).stream().map(Trigger::toString).sorted().toList();
    String truncates =
        status("GLOBAL", "Com_truncate")
            + " "
            + (status("GLOBAL", "Com_alter_table") - ownAlters)
            + " since "
            + serverStart();
    return holder(fence)
        .map(holder -> holder + " " + ShortDigest.of(triggers.toString()) + " " + truncates);
  }

  @Override
  public long countAlters(Runnable work) {
    long before = status("SESSION", "Com_alter_table");
    work.run();
    return status("SESSION", "Com_alter_table") - before;
  }

  @Override
  public Runnable holdOffDdl(Scope fence) {
    MySqlReads.takeMetadataLocks(connection, fence.tables());
    return () -> connection.execute("SELECT 1");
  }

  /** Needs the LOCK TABLES privilege. */
  @Override
  public List<TableName> blockedByReaders(Scope fence) {
    try {
      return fence.tables().stream()
          .filter(
              table ->
                  !alterUnlessBusy(
                      List.of("LOCK TABLES " + quoted(table) + " WRITE", "UNLOCK TABLES")))
          .limit(1)
          .toList();
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.DENIED) {
        throw e;
      }
      return List.of();
    }
  }

  /** An update of a fence that is not raised would wait for its writers, and hold up new ones. */
  @Override
  public void lift(Scope fence, String holder) {
    if (holder(fence).equals(Optional.of(holder))) {
      connection.execute(
          "UPDATE "
              + quoted(stateTable(fence).orElseThrow())
              + " SET holder = NULL WHERE holder = ?",
          holder);
      connection.commit();
    }
  }

  @Override
  public List<TableName> remove(Scope fence) {
    holder(fence).ifPresent(holder -> lift(fence, holder));
    List<TableName> busy = new ArrayList<>();
    for (Trigger trigger : triggers(fence)) {
      if (!busy.contains(trigger.table()) && !alterUnlessBusy(List.of(drop(trigger)))) {
        busy.add(trigger.table());
      }
    }
    // While a trigger is left, its table could not be written without this one.
    if (busy.isEmpty()) {
      stateTable(fence)
          .ifPresent(state -> connection.execute("DROP TABLE IF EXISTS " + quoted(state)));
    }
    connection.commit();
    return busy;
  }

  @Override
  public List<String> liftStatements(Scope fence) {
    return stateTable(fence).stream()
        .map(state -> "UPDATE " + quoted(state) + " SET holder = NULL WHERE id = 1")
        .toList();
  }

  /** Needs the PROCESS privilege. The server does not say which tables a transaction wrote. */
  @Override
  public List<String> openWriters(Scope fence) {
    try {
      Optional<List<String>> writing =
          InnoDbTransactions.query(
              connection,
              "SELECT trx_mysql_thread_id FROM information_schema.innodb_trx WHERE trx_rows_modified > 0",
              row -> row.getString(1));
      if (writing.isEmpty()) {
        return List.of("unknown, since MySQL lists none while a statement contains an emoji");
      }
      List<String> schemas = schemas(fence);
      return connection
          .query(
              "SHOW PROCESSLIST",
              row ->
                  writing.get().contains(row.getString("Id"))
                          && (row.getString("db") == null || schemas.contains(row.getString("db")))
                      ? Optional.of(
                          "connection " + row.getString("Id") + " of " + row.getString("User"))
                      : Optional.<String>empty())
          .stream()
          .flatMap(Optional::stream)
          .toList();
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.DENIED) {
        throw e;
      }
      return List.of();
    }
  }

  @Override
  public String triggerAdvice() {
    return "Put its whole body inside IF " + VARIABLE + " IS NULL THEN ... END IF.";
  }

  /** A renamed table keeps its triggers, so a name must not depend on the table's. */
  private String createTrigger(Scope fence, TableName table, String event, TableName state) {
    String name =
        fence.objectName() + "_" + ShortDigest.of(UUID.randomUUID().toString()).substring(0, 12);
    return TRIGGER.formatted(
        quoted(new TableName(table.schema(), name)),
        event,
        quoted(table),
        VARIABLE,
        connection.dialect().literal(fence.name()),
        quoted(state));
  }

  private String drop(Trigger trigger) {
    return "DROP TRIGGER IF EXISTS " + quoted(trigger.name());
  }

  /** Other sessions queue behind a waiting lock, so the wait is the shortest that can be set. */
  private boolean alterUnlessBusy(List<String> statements) {
    long before = connection.number("SELECT @@lock_wait_timeout");
    connection.execute("SET lock_wait_timeout = 1");
    try {
      statements.forEach(connection::execute);
      return true;
    } catch (StoreException e) {
      if (!isBusy(e)) {
        throw e;
      }
      return false;
    } finally {
      connection.reset("SET lock_wait_timeout = " + before);
    }
  }

  /** Creates what is missing of the table and its one row. */
  private TableName createState(Scope fence) {
    Optional<TableName> found = stateTable(fence);
    TableName state = found.orElse(new TableName(schemas(fence).get(0), fence.objectName()));
    if (found.isEmpty()) {
      connection.execute(
          "CREATE TABLE IF NOT EXISTS "
              + quoted(state)
              + " (id int PRIMARY KEY, holder varchar(100)) ENGINE=InnoDB");
    }
    if (connection.text("SELECT id FROM " + quoted(state)).isEmpty()) {
      connection.execute("INSERT IGNORE INTO " + quoted(state) + " (id) VALUES (1)");
    }
    connection.commit();
    return state;
  }

  private Optional<TableName> stateTable(Scope fence) {
    return inSchemas(
            fence,
            "SELECT table_schema FROM information_schema.tables WHERE table_name = ? AND table_schema",
            row -> new TableName(row.getString(1), fence.objectName()))
        .stream()
        .findFirst();
  }

  private List<Trigger> triggers(Scope fence) {
    return inSchemas(
        fence,
        "SELECT trigger_schema, trigger_name, event_object_table, event_manipulation FROM information_schema.triggers WHERE locate(?, trigger_name) = 1 AND event_object_schema",
        row ->
            new Trigger(
                new TableName(row.getString(1), row.getString(2)),
                new TableName(row.getString(1), row.getString(3)),
                row.getString(4)));
  }

  /** The query takes the fence's name, and ends with a column that names a database. */
  private <T> List<T> inSchemas(Scope fence, String query, SqlConnection.RowMapper<T> mapper) {
    List<String> schemas = schemas(fence);
    return connection.query(
        query + " IN (" + String.join(", ", Collections.nCopies(schemas.size(), "?")) + ")",
        mapper,
        Stream.concat(Stream.of(fence.objectName()), schemas.stream()).toArray());
  }

  /** In seconds since 1970. The clock and the uptime must be read within one second. */
  private long serverStart() {
    while (true) {
      long now = connection.number("SELECT unix_timestamp()");
      long uptime = status("GLOBAL", "Uptime");
      if (connection.number("SELECT unix_timestamp()") == now) {
        return now - uptime;
      }
    }
  }

  private long status(String scope, String name) {
    return connection
        .query("SHOW " + scope + " STATUS LIKE '" + name + "'", row -> row.getLong(2))
        .get(0);
  }

  private boolean exists(TableName table) {
    return new MySqlTables(connection).exists(table);
  }

  private static List<String> schemas(Scope fence) {
    return fence.tables().stream().map(TableName::schema).distinct().sorted().toList();
  }

  private static boolean isBusy(StoreException e) {
    return SqlDialect.hasCode(e, LOCK_WAIT_TIMEOUT) || SqlDialect.hasCode(e, DEADLOCK);
  }

  private String quoted(TableName table) {
    return connection.dialect().qualified(table);
  }
}
