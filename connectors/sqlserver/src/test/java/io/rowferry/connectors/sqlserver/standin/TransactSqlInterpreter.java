package io.rowferry.connectors.sqlserver.standin;

import static java.util.stream.Collectors.joining;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * Runs one session's statements. An error in DDL or in a conversion rolls back the whole
 * transaction, as the most severe errors of a real server do.
 */
final class TransactSqlInterpreter {
  private static final String TABLE = "(" + TransactSqlBatch.NAME + ")";

  /** Session options that exist in SQL Server and have no effect here. Any other is an error. */
  private static final String IGNORED_SETTINGS =
      "SET (ANSI_NULLS|ANSI_NULL_DFLT_ON|ANSI_PADDING|ANSI_WARNINGS|ARITHABORT|CONCAT_NULL_YIELDS_NULL|QUOTED_IDENTIFIER|NOCOUNT|NUMERIC_ROUNDABORT|XACT_ABORT) (ON|OFF)|SET (ROWCOUNT|TEXTSIZE) (- )?\\d+";

  private final TdsSession session;
  private StandInCatalog.@Nullable Relation takesIdentities;
  private String bulk = "";
  private StandInCatalog.Relation bulkTable;
  private int lockResult;
  private Matcher found;

  TransactSqlInterpreter(TdsSession session) {
    this.session = session;
  }

  void execute(String batch, List<Object> arguments, TdsReply reply) {
    TransactSqlBatch script = new TransactSqlBatch(batch, arguments);
    if (script.text.startsWith("MERGE") && !script.text.endsWith(";")) {
      throw new TdsError(10713, "A MERGE statement must be terminated by a semi-colon (;).");
    }
    session.busy = true;
    try {
      TransactSqlBatch.split(script.text, ";").forEach(statement -> run(statement, script, reply));
    } finally {
      session.busy = false;
      session.lastEnd = LocalDateTime.now(ZoneOffset.UTC);
    }
  }

  /** Without its options, a bulk load would fill in defaults and fire no trigger. */
  void load(TdsRequest request, TdsReply reply) {
    TdsRequest.Rows rows = request.rows();
    List<StandInCatalog.Field> fields = rows.columns().stream().map(bulkTable::field).toList();
    if (!bulk.contains("KEEP_NULLS")
        || !bulk.contains("CHECK_CONSTRAINTS")
        || !bulk.contains("FIRE_TRIGGERS")) {
      throw new TdsError(102, "The stand-in takes no bulk load that lacks an option.");
    }
    String sql =
        "INSERT INTO "
            + bulkTable.inH2()
            + rows.columns().stream()
                .map(TransactSqlBatch::quote)
                .collect(joining(", ", " (", ") VALUES (?"))
            + ", ?".repeat(fields.size() - 1)
            + ")";
    write(
        bulkTable,
        reply,
        () -> {
          session.insert(sql, fields, rows.values());
          return (long) rows.values().size();
        });
  }

  private void run(String sql, TransactSqlBatch script, TdsReply reply) {
    TransactSqlTranslator translator = new TransactSqlTranslator(script, session);
    if (is("|END|BEGIN (BEGIN )?TRANSACTION|DECLARE @\\w+ int|" + IGNORED_SETTINGS, sql)) {
      return;
    }
    if (is("SET implicit_transactions (on|off) ?(.*)", sql)) {
      session.update("SET AUTOCOMMIT " + (found.group(1).equals("on") ? "OFF" : "ON"));
    } else if (is("SET LOCK_TIMEOUT (\\d+)", sql)) {
      session.setLockTimeout(found.group(1));
    } else if (is("SET TRANSACTION ISOLATION LEVEL SNAPSHOT", sql)) {
      session.update("SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SNAPSHOT");
    } else if (is("SET IDENTITY_INSERT " + TABLE + " (ON|OFF)", sql)) {
      if (takesIdentities != null && found.group(2).equals("ON")) {
        throw new TdsError(8107, "IDENTITY_INSERT is already ON for another table.");
      }
      takesIdentities = found.group(2).equals("ON") ? table(script) : null;
    } else if (is("IF (.*?) ((?:COMMIT|ROLLBACK|SET|KILL|EXEC|BEGIN) .*)", sql)) {
      String then = found.group(2);
      if (session.number("SELECT 1 WHERE " + translator.translate(found.group(1))) == 1) {
        run(then, script, reply);
      }
    } else if (is("(COMMIT|ROLLBACK) TRAN", sql)) {
      session.end(found.group(1));
    } else if (is("(SAVE|ROLLBACK) TRANSACTION (\\w+)", sql)) {
      session.update(
          (found.group(1).equals("SAVE") ? "SAVEPOINT " : "ROLLBACK TO SAVEPOINT ")
              + found.group(2));
    } else if (is(
        "EXEC @result = sp_getapplock @Resource = (\\S+) , @LockMode = (\\S+) , @LockOwner = \\S+ , @LockTimeout = (\\S+)",
        sql)) {
      lockResult =
          session.contents.locks.take(
              new ApplicationLocks.Held(
                  session.id,
                  script.value(found.group(1)),
                  script.value(found.group(2)).equals("Exclusive")),
              Long.parseLong(script.value(found.group(3))),
              session.socket);
    } else if (is("EXEC sp_releaseapplock @Resource = (\\S+) .*", sql)) {
      session.contents.locks.release(session.id, script.value(found.group(1)));
    } else if (is("(?:EXEC \\(|sp_executesql) (\\S+).*", sql)) {
      execute(script.value(found.group(1)), List.of(), reply);
    } else if (is("KILL (\\d+)", sql)) {
      session.kill(Integer.parseInt(found.group(1)));
    } else if (is("SET FMTONLY ON SELECT \\* FROM " + TABLE, sql)) {
      List<StandInCatalog.Field> fields = table(script).fields;
      reply.result(
          fields.stream().map(StandInCatalog.Field::name).toList(),
          fields.stream().map(StandInCatalog.Field::type).toList(),
          List.of());
    } else if (is("INSERT BULK " + TABLE + " .*", sql)) {
      bulkTable = table(script);
      bulk = sql;
    } else if (!sql.startsWith("INSERT") && defines(sql, script)) {
      return;
    } else if (is("(?:INSERT INTO|MERGE INTO|UPDATE|DELETE FROM) " + TABLE + ".*", sql)) {
      StandInCatalog.Relation table = table(script);
      table.identity().ifPresent(identity -> guardIdentity(table, identity.name(), sql, script));
      write(table, reply, () -> session.update(translator.translate(sql)));
    } else if (is("SELECT .*", sql)) {
      session.query(
          translator.translate(sql.replace("@result", String.valueOf(lockResult))), reply::result);
      if (is(".* FROM " + TABLE + " WITH \\( ROWLOCK , .*", sql)) {
        session.locked.add(table(script));
      }
    } else {
      session.define(translator.translate(sql));
    }
  }

  private boolean defines(String sql, TransactSqlBatch script) {
    try {
      return new StandInDdl(script, session).run(sql);
    } catch (TdsError e) {
      session.end("ROLLBACK");
      throw e;
    }
  }

  private void guardIdentity(
      StandInCatalog.Relation table, String identity, String sql, TransactSqlBatch script) {
    if (is(".*\\bINSERT (?:INTO \\S+ )?\\( ([^)]*) \\).*", sql)
        && script.names(found.group(1)).contains(identity)
        && takesIdentities != table) {
      throw new TdsError(
          544,
          "Cannot insert explicit value for identity column when IDENTITY_INSERT is set to OFF.");
    }
    if (is(".* SET (.*?)(?: WHEN .*)?", sql) && script.names(found.group(1)).contains(identity)) {
      throw new TdsError(8102, "Cannot update identity column '" + identity + "'.");
    }
  }

  /** Runs a write atomically, with the table's foreign keys and triggers. */
  private void write(StandInCatalog.Relation table, TdsReply reply, Supplier<Long> work) {
    boolean alone = session.autoCommits();
    session.update("SET AUTOCOMMIT OFF");
    session.update("SAVEPOINT statement_start");
    try {
      List<StandInCatalog.Part> triggers =
          table.triggers.stream()
              .filter(trigger -> !table.disabled.contains(trigger.name()))
              .toList();
      long last =
          triggers.isEmpty() ? 0 : session.number("SELECT max(_ROWID_) FROM " + table.inH2());
      long rows = work.get();
      session.locked.add(table);
      session.contents.keys.stream()
          .filter(key -> key.table() == table || key.parent() == table)
          .forEach(session::enforce);
      triggers.forEach(
          trigger ->
              execute(
                  trigger
                      .definition()
                      .replace("inserted", table.inH2() + " WHERE %%physloc%% > " + last),
                  List.of(),
                  reply));
      reply.changed(rows);
    } catch (TdsError e) {
      if (e.number == TdsError.CONVERSION || e.number == 1205) {
        session.end("ROLLBACK");
      } else {
        session.update("ROLLBACK TO SAVEPOINT statement_start");
      }
      throw e;
    } finally {
      if (alone) {
        session.end("COMMIT");
        session.update("SET AUTOCOMMIT ON");
      }
    }
  }

  private StandInCatalog.Relation table(TransactSqlBatch script) {
    return session.contents.get(script.table(found.group(1)));
  }

  private boolean is(String pattern, String sql) {
    found = TransactSqlBatch.matcher(pattern, sql);
    return found.matches();
  }
}
