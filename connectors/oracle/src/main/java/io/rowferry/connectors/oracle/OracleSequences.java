package io.rowferry.connectors.oracle;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Sequence;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;

/**
 * Reads and advances identities and sequences. The dictionary shows only the end of each cached
 * range of numbers.
 */
final class OracleSequences implements Sequences {
  private final SqlConnection connection;
  private final OracleCatalog catalog;

  OracleSequences(SqlConnection connection, OracleCatalog catalog) {
    this.connection = connection;
    this.catalog = catalog;
  }

  @Override
  public Map<String, Sequence> ofColumns(TableName table) {
    Map<String, Sequence> sequences = new HashMap<>();
    for (IdentityColumn identity : catalog.identities(table)) {
      connection
          .text(
              "SELECT sequence_name FROM all_tab_identity_cols WHERE owner = ? AND table_name = ? AND column_name = ?",
              table.schema(),
              table.name(),
              identity.column())
          .map(
              name ->
                  sequence(
                      new TableName(table.schema(), name),
                      next ->
                          identity.alter(
                              connection.dialect(),
                              table,
                              identity.generation(),
                              "START WITH " + next + " ")))
          .ifPresent(sequence -> sequences.put(identity.column(), sequence));
    }
    if (new OracleTables(connection, catalog).exists(table)) {
      for (NativeParts.Clause clause : catalog.describe(table).nativeParts().clauses()) {
        Matcher call = OracleTables.NEXT_VALUE.matcher(clause.sql());
        if (clause.column() != null && call.matches()) {
          sequences.put(clause.column(), sequence(new TableName(call.group(1), call.group(2))));
        }
      }
    }
    return sequences;
  }

  @Override
  public Map<String, Sequence> unowned(String schema) {
    Map<String, Sequence> sequences = new HashMap<>();
    connection
        .texts(
            "SELECT sequence_name FROM all_sequences WHERE sequence_owner = ? AND sequence_name NOT LIKE 'ISEQ$$%'",
            schema)
        .forEach(name -> sequences.put(name, sequence(new TableName(schema, name))));
    return sequences;
  }

  private Sequence sequence(TableName name) {
    return sequence(
        name,
        next ->
            "ALTER SEQUENCE "
                + connection.dialect().qualified(name)
                + " RESTART START WITH "
                + next);
  }

  private Sequence sequence(TableName name, Function<BigInteger, String> restart) {
    return connection
        .query(
            "SELECT increment_by, last_number FROM all_sequences WHERE sequence_owner = ? AND sequence_name = ?",
            row -> {
              BigInteger step = row.getBigDecimal(1).toBigInteger();
              return new Sequence(
                  name.toString(),
                  row.getBigDecimal(2).toBigInteger().subtract(step),
                  step.signum() > 0,
                  to -> OracleDdl.run(connection, restart.apply(to.add(step))),
                  null);
            },
            name.schema(),
            name.name())
        .stream()
        .findFirst()
        .orElse(new Sequence(name.toString(), null, true, null, null));
  }
}
