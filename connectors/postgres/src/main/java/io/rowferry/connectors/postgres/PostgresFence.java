package io.rowferry.connectors.postgres;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.CheckFindings;
import io.rowferry.connectors.change.ShortDigest;
import io.rowferry.connectors.change.WriteFence;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.postgresql.PGConnection;

/**
 * A fence of triggers that all call one function. They are enabled ALWAYS, so no role and no
 * session setting skips them. Replacing the function raises or lifts the fence, and locks no table.
 * A writer sees the new function as soon as it locks a table, whatever its snapshot.
 */
record PostgresFence(SqlConnection connection) implements WriteFence {
  private static final String FUNCTION = "refuse_write";

  /** A comment that names Rowferry does not count as a change of the schema, which takes time. */
  private static final String RAISED_BY = "Raised by Rowferry: ";

  private static final String LOCK_NOT_AVAILABLE = "55P03";
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  /** The fence's tables with their partitions. Its parameter is an array of quoted names. */
  private static final String COVERED =
      """
      WITH given AS (SELECT to_regclass(name)::oid AS oid FROM unnest(?::text[]) name),
        covered AS (SELECT oid FROM given WHERE oid IS NOT NULL
          UNION SELECT relid::oid FROM given, pg_partition_tree(given.oid))
      """;

  /**
   * A statement trigger does not fire for a write through a parent table, or for a subscription's
   * changes. Such tables get a row trigger as well.
   */
  private static final String UNFENCED =
      COVERED
          + """
          SELECT n.nspname, c.relname,
            EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = c.oid) OR EXISTS (
              SELECT FROM pg_inherits WHERE inhrelid = c.oid AND inhparent NOT IN (TABLE covered))
          FROM covered JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = c.relnamespace
          WHERE NOT EXISTS (
            SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = ? AND tgenabled = 'A')
          ORDER BY 1, 2
          """;

  /** A prepared transaction has locks, but no process. */
  private static final String WRITERS =
      COVERED
          + """
          SELECT DISTINCT l.virtualtransaction, CASE WHEN l.pid IS NULL THEN 'a prepared transaction'
            ELSE concat('process ', l.pid, ' of ' || a.usename) END
          FROM pg_locks l LEFT JOIN pg_stat_activity a USING (pid)
          WHERE l.relation IN (TABLE covered) AND l.pid IS DISTINCT FROM pg_backend_pid()
            AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND l.mode IN
              ('RowExclusiveLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')
          """;

  private static final String OWN_FUNCTION =
      " pg_proc p JOIN pg_namespace s ON s.oid = p.pronamespace AND s.nspname = ? AND p.proname = '"
          + FUNCTION
          + "'";

  private record Unfenced(TableName table, boolean needsRowTrigger) {}

  /** Lets a new connection pass the fence that its address names, if it names one. */
  static void pass(Connection connection, StoreAddress address) throws SQLException {
    String name = address.parameters().get(PASS);
    // Behind a pooler the setting would reach other clients. Each transaction sets it there.
    if (name != null) {
      try (PreparedStatement statement =
          connection.prepareStatement("SELECT set_config(?, ?, pg_backend_pid() <> ?)")) {
        statement.setString(1, PASS);
        statement.setString(2, name);
        statement.setInt(3, connection.unwrap(PGConnection.class).getBackendPID());
        statement.execute();
      }
    }
  }

  @Override
  public void check(Scope fence, CheckFindings findings) {
    connection
        .text(
            "SELECT format('GRANT CREATE ON DATABASE %I TO %I;', current_database(), current_user) WHERE NOT has_database_privilege(current_database(), 'CREATE')")
        .ifPresent(
            grant -> findings.problem("The account may not create the fence's schema.", grant));
    connection
        .texts(
            COVERED
                + "SELECT oid::regclass::text FROM covered JOIN pg_class USING (oid) WHERE NOT pg_has_role(relowner, 'USAGE') ORDER BY 1",
            names(fence))
        .forEach(
            table ->
                findings.problem(
                    "Only its owner can fence " + table + ".",
                    "Connect as the owner, or as a member of the owner's role."));
    connection.commit();
  }

  @Override
  public List<TableName> install(Scope fence) {
    lock(fence);
    if (!exists(fence)) {
      connection.execute("CREATE SCHEMA IF NOT EXISTS " + fence.objectName());
      define(fence, "", "NULL");
    }
    List<Unfenced> unfenced =
        connection.query(
            UNFENCED,
            row ->
                new Unfenced(new TableName(row.getString(1), row.getString(2)), row.getBoolean(3)),
            names(fence),
            fence.objectName());
    connection.commit();
    List<TableName> busy = new ArrayList<>();
    for (Unfenced one : unfenced) {
      List<String> statements = new ArrayList<>();
      statements.addAll(
          trigger(
              fence,
              one.table(),
              "",
              "BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE",
              "STATEMENT"));
      if (one.needsRowTrigger()) {
        statements.addAll(
            trigger(fence, one.table(), "_row", "AFTER INSERT OR UPDATE OR DELETE", "ROW"));
      }
      if (!alterUnlessBusy(one.table(), statements)) {
        busy.add(one.table());
      }
    }
    return busy;
  }

  @Override
  public boolean raise(Scope fence, String holder, Duration limit) {
    long end = System.nanoTime() + limit.toNanos();
    lock(fence);
    if (readHolder(fence).filter(other -> !other.equals(holder)).isPresent()) {
      throw WriteFence.raisedByAnother();
    }
    define(
        fence,
        "IF pg_catalog.current_setting('%s', true) IS DISTINCT FROM %s THEN RAISE 'Rowferry has fenced table %%.%% for a cutover, so it takes no writes', TG_TABLE_SCHEMA, TG_TABLE_NAME USING ERRCODE = 'read_only_sql_transaction'; END IF;"
            .formatted(PASS, literal(fence.name())),
        literal(RAISED_BY + holder));
    connection.commit();
    // Whoever locks a table from now on is refused, so only the present holders matter.
    Set<String> earlier = new HashSet<>(writers(fence).keySet());
    while (!earlier.isEmpty() && System.nanoTime() - end < 0) {
      LockSupport.parkNanos(POLL_NANOS);
      Map<String, String> now = writers(fence);
      // A transaction may be listed under another id once it has been prepared.
      now.forEach(
          (id, description) -> {
            if (!description.startsWith("process")) {
              earlier.add(id);
            }
          });
      earlier.retainAll(now.keySet());
    }
    return earlier.isEmpty();
  }

  @Override
  public Optional<String> holder(Scope fence) {
    Optional<String> holder = readHolder(fence);
    connection.commit();
    return holder;
  }

  /** A trigger that was switched off for a while has another row version afterwards. */
  @Override
  public Optional<String> state(Scope fence, long ownAlters) {
    List<String> triggers =
        connection.texts(
            COVERED
                + "SELECT concat(covered.oid, ' ', t.oid, ' ', t.xmin) FROM covered LEFT JOIN pg_trigger t ON t.tgrelid = covered.oid AND starts_with(t.tgname, ?) ORDER BY 1",
            names(fence),
            fence.objectName());
    return holder(fence).map(holder -> holder + " " + ShortDigest.of(triggers.toString()));
  }

  /**
   * ATTACH PARTITION passes the weakest lock. The one that stops it would wait for a vacuum, so
   * only partitioned tables get it, which are never vacuumed automatically.
   */
  @Override
  public Runnable holdOffDdl(Scope fence) {
    connection.execute(
        "LOCK TABLE "
            + String.join(", ", fence.tables().stream().map(this::quoted).toList())
            + " IN ACCESS SHARE MODE");
    connection
        .texts(
            COVERED
                + "SELECT oid::regclass::text FROM covered JOIN pg_class USING (oid) WHERE relkind = 'p' AND has_table_privilege(oid, 'UPDATE')",
            names(fence))
        .forEach(
            table ->
                connection.execute("LOCK TABLE ONLY " + table + " IN SHARE UPDATE EXCLUSIVE MODE"));
    return () -> connection.execute("SELECT 1");
  }

  @Override
  public void lift(Scope fence, String holder) {
    lock(fence);
    if (readHolder(fence).equals(Optional.of(holder))) {
      define(fence, "", "NULL");
    }
    connection.commit();
  }

  @Override
  public List<TableName> remove(Scope fence) {
    holder(fence).ifPresent(holder -> lift(fence, holder));
    List<TableName> fenced =
        connection.query(
            "SELECT DISTINCT n.nspname, c.relname FROM"
                + OWN_FUNCTION
                + " JOIN pg_trigger t ON t.tgfoid = p.oid JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace",
            row -> new TableName(row.getString(1), row.getString(2)),
            fence.objectName());
    connection.commit();
    List<TableName> busy = new ArrayList<>();
    for (TableName table : fenced) {
      // A partition's row trigger may be a clone, which goes only with its parent's.
      if (!alterUnlessBusy(
          table,
          List.of("DROP TRIGGER IF EXISTS " + fence.objectName() + " ON " + quoted(table)))) {
        busy.add(table);
      }
    }
    if (busy.isEmpty()) {
      lock(fence);
      liftStatements(fence).forEach(connection::execute);
      connection.commit();
    }
    return busy;
  }

  @Override
  public List<String> liftStatements(Scope fence) {
    return List.of("DROP SCHEMA IF EXISTS " + fence.objectName() + " CASCADE");
  }

  @Override
  public List<String> openWriters(Scope fence) {
    return writers(fence).values().stream().sorted().toList();
  }

  @Override
  public String triggerAdvice() {
    return "Make it an ordinary one with ALTER TABLE ... ENABLE TRIGGER or ENABLE RULE.";
  }

  /** Descriptions by the transactions' virtual ids. */
  private Map<String, String> writers(Scope fence) {
    Map<String, String> writers = new HashMap<>();
    connection
        .query(WRITERS, row -> Map.entry(row.getString(1), row.getString(2)), names(fence))
        .forEach(writer -> writers.put(writer.getKey(), writer.getValue()));
    connection.commit();
    return writers;
  }

  private List<String> trigger(
      Scope fence, TableName table, String suffix, String events, String level) {
    String name = fence.objectName() + suffix;
    String create =
        PostgresVersion.major(connection) >= 14
            ? "CREATE OR REPLACE"
            : "DROP TRIGGER IF EXISTS " + name + " ON " + quoted(table) + "; CREATE";
    return List.of(
        "%s TRIGGER %s %s ON %s FOR EACH %s EXECUTE FUNCTION %s"
            .formatted(create, name, events, quoted(table), level, function(fence)),
        "ALTER TABLE %s ENABLE ALWAYS TRIGGER %s".formatted(quoted(table), name));
  }

  /**
   * Writers queue behind a waiting lock, so the wait is short. It is longer only if a vacuum is in
   * the way, which the server cancels once it has blocked others for deadlock_timeout.
   */
  private boolean alterUnlessBusy(TableName table, List<String> statements) {
    try {
      connection.execute(
          "SELECT set_config('lock_timeout', (250 + CASE WHEN EXISTS (SELECT FROM pg_locks WHERE relation = to_regclass(?) AND mode = 'ShareUpdateExclusiveLock') THEN setting::int ELSE 0 END)::text, true) FROM pg_settings WHERE name = 'deadlock_timeout'",
          quoted(table));
      statements.forEach(connection::execute);
      connection.commit();
      return true;
    } catch (StoreException e) {
      if (!(e.getCause() instanceof SQLException cause
          && LOCK_NOT_AVAILABLE.equals(cause.getSQLState()))) {
        throw e;
      }
      connection.rollback();
      return false;
    }
  }

  /** The function's comment names the fence's holder. */
  private void define(Scope fence, String refusal, String holderLiteral) {
    connection.execute(
        "CREATE OR REPLACE FUNCTION %s RETURNS trigger LANGUAGE plpgsql AS %s"
            .formatted(function(fence), literal("BEGIN " + refusal + " RETURN NULL; END")));
    connection.execute("COMMENT ON FUNCTION " + function(fence) + " IS " + holderLiteral);
  }

  /** Begins a transaction that is the only one to change the fence, and that a crash keeps. */
  private void lock(Scope fence) {
    connection.execute(
        "SELECT pg_advisory_xact_lock(hashtext(?)), CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'local', true) END",
        fence.objectName());
  }

  private boolean exists(Scope fence) {
    return connection.text("SELECT 1 FROM" + OWN_FUNCTION, fence.objectName()).isPresent();
  }

  private Optional<String> readHolder(Scope fence) {
    return connection
        .text("SELECT obj_description(p.oid, 'pg_proc') FROM" + OWN_FUNCTION, fence.objectName())
        .map(comment -> comment.replace(RAISED_BY, ""));
  }

  /** The tables as one parameter. Its type keeps it from being taken for many. */
  private Object names(Scope fence) {
    return fence.tables().stream().map(this::quoted).toArray(String[]::new);
  }

  private static String function(Scope fence) {
    return fence.objectName() + "." + FUNCTION + "()";
  }

  private String quoted(TableName table) {
    return connection.dialect().qualified(table);
  }

  private String literal(String text) {
    return connection.dialect().literal(text);
  }
}
