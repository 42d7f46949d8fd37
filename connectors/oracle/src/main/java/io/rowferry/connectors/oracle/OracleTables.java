package io.rowferry.connectors.oracle;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlTables;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

final class OracleTables extends SqlTables {
  private static final int IN_CLUSTER = 3292;

  static final Pattern NEXT_VALUE =
      Pattern.compile("(?i)DEFAULT (?:ON NULL )?\"([^\"]+)\"\\.\"([^\"]+)\"\\.\"?NEXTVAL\"?\\s*");

  private final OracleCatalog catalog;

  private record Sequence(BigDecimal step, BigDecimal next, BigDecimal cached) {}

  OracleTables(SqlConnection connection, OracleCatalog catalog) {
    super(connection);
    this.catalog = catalog;
  }

  @Override
  public Optional<String> id(TableName table) {
    return connection.text(
        "SELECT object_id FROM all_objects WHERE owner = ? AND object_name = ? AND object_type = 'TABLE'",
        table.schema(),
        table.name());
  }

  @Override
  public boolean exists(TableName table) {
    return connection
        .text(
            "SELECT 1 FROM all_objects WHERE owner = ? AND object_name = ? AND object_type IN ('TABLE', 'VIEW')",
            table.schema(),
            table.name())
        .isPresent();
  }

  /**
   * Falls back to DELETE where TRUNCATE is refused, as it is in another schema without DROP ANY
   * TABLE. The deletes run last, because they hold locks.
   */
  @Override
  public void truncate(List<TableName> tables) {
    List<TableName> left = new ArrayList<>();
    for (TableName table : tables) {
      try {
        OracleDdl.run(connection, "TRUNCATE TABLE " + dialect.qualified(table));
      } catch (StoreException e) {
        if (!OracleDialect.isAccessDenied(e) && OracleDialect.code(e) != IN_CLUSTER) {
          throw e;
        }
        left.add(table);
      }
    }
    left.forEach(this::deleteRows);
  }

  /** Converts to text, because a LOB cannot be compared with {@code =}. */
  @Override
  public void deleteMatching(TableName table, Map<String, String> texts) {
    connection.execute(
        "DELETE FROM "
            + dialect.qualified(table)
            + " WHERE "
            + texts.keySet().stream()
                .map(column -> "TO_NCHAR(" + dialect.quote(column) + ") = ?")
                .collect(joining(" AND ")),
        texts.values().toArray());
  }

  @Override
  public void drop(TableName table) {
    if (exists(table)) {
      OracleDdl.run(connection, "DROP TABLE " + dialect.qualified(table) + " PURGE");
    }
  }

  /**
   * Runs autonomously, because DBMS_STATS commits. The names are quoted, or it would convert them
   * to upper case.
   */
  @Override
  public void analyze(TableName table) {
    connection.execute(
        "DECLARE PRAGMA AUTONOMOUS_TRANSACTION; BEGIN DBMS_STATS.GATHER_TABLE_STATS(?, ?); COMMIT; END;",
        dialect.quote(table.schema()),
        dialect.quote(table.name()));
  }

  @Override
  public void advanceSequences(TableName table) {
    if (isEmpty(table)) {
      return;
    }
    for (IdentityColumn identity : catalog.identities(table)) {
      OracleDdl.run(
          connection,
          identity.alter(dialect, table, identity.generation(), "START WITH LIMIT VALUE "));
    }
    Table described = catalog.describe(table);
    for (NativeParts.Clause clause : described.nativeParts().clauses()) {
      Matcher sequence = NEXT_VALUE.matcher(clause.sql());
      if (clause.column() != null
          && sequence.matches()
          && described.column(clause.column()).orElseThrow().nativeType().startsWith("NUMBER")) {
        advance(new TableName(sequence.group(1), sequence.group(2)), table, clause.column());
      }
    }
  }

  /**
   * Looks up the privilege. An INSERT of no rows would test it too, but would fire statement
   * triggers.
   */
  @Override
  public void checkWritable(TableName table) {
    if (connection
        .queryFirstRow(
            """
            SELECT 1 FROM dual WHERE USER = %1$s OR EXISTS (SELECT 1 FROM session_privs WHERE privilege = 'INSERT ANY TABLE')
            OR EXISTS (SELECT 1 FROM all_tab_privs WHERE table_schema = %1$s AND table_name = %2$s AND privilege = 'INSERT')
            OR EXISTS (SELECT 1 FROM all_col_privs WHERE table_schema = %1$s AND table_name = %2$s AND privilege = 'INSERT')"""
                .formatted(dialect.literal(table.schema()), dialect.literal(table.name())))
        .isEmpty()) {
      throw StoreException.permanent("The account may not insert into " + table + ".");
    }
  }

  /**
   * The dictionary shows only the end of the cached range, so the sequence is never restarted below
   * that.
   */
  private void advance(TableName name, TableName table, String column) {
    for (Sequence sequence :
        connection.query(
            "SELECT increment_by, last_number, cache_size FROM all_sequences WHERE sequence_owner = ? AND sequence_name = ? AND increment_by > 0",
            row -> new Sequence(row.getBigDecimal(1), row.getBigDecimal(2), row.getBigDecimal(3)),
            name.schema(),
            name.name())) {
      connection
          .text(
              "SELECT TO_CHAR(CEIL(max("
                  + dialect.quote(column)
                  + ")), 'TM9') FROM "
                  + dialect.qualified(table))
          .map(BigDecimal::new)
          .filter(
              highest ->
                  highest.compareTo(
                          sequence.next().subtract(sequence.cached().multiply(sequence.step())))
                      >= 0)
          .ifPresent(
              highest ->
                  OracleDdl.run(
                      connection,
                      "ALTER SEQUENCE "
                          + dialect.qualified(name)
                          + " RESTART START WITH "
                          + highest.add(sequence.step()).max(sequence.next()).toPlainString()));
    }
  }
}
