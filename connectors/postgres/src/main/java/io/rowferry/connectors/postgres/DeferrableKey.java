package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A deferrable unique or exclusion constraint. PostgreSQL enforces it with a trigger, so a session
 * that has disabled triggers can write rows that violate it.
 *
 * @param operators the operator for each part of an exclusion constraint; empty for a unique key
 */
record DeferrableKey(
    String name,
    String table,
    List<String> parts,
    List<String> operators,
    String predicate,
    boolean nullsNotDistinct) {
  private static final String OF_TABLE =
      """
      SELECT k.conname, k.conrelid::regclass::text,
        ARRAY(SELECT pg_get_indexdef(k.conindid, n, false) FROM generate_series(1, i.indnkeyatts) n ORDER BY n),
        ARRAY(SELECT format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname)
          FROM unnest(k.conexclop) WITH ORDINALITY u(id, n) JOIN pg_operator o ON o.oid = u.id ORDER BY u.n),
        coalesce(pg_get_expr(i.indpred, i.indrelid), 'true'),
        pg_get_constraintdef(k.oid) LIKE 'UNIQUE NULLS NOT DISTINCT%'
      FROM pg_constraint k JOIN pg_index i ON i.indexrelid = k.conindid
      WHERE k.condeferrable AND k.contype IN ('p', 'u', 'x')
        AND k.conrelid IN (SELECT ?::regclass UNION SELECT relid FROM pg_partition_tree(?::regclass))
      """;

  static Optional<String> findViolation(SqlConnection connection, TableName table) {
    String name = connection.dialect().qualified(table);
    return connection
        .query(
            OF_TABLE,
            row ->
                new DeferrableKey(
                    row.getString(1),
                    row.getString(2),
                    PostgresCatalog.texts(row, 3),
                    PostgresCatalog.texts(row, 4),
                    row.getString(5),
                    row.getBoolean(6)),
            name,
            name)
        .stream()
        .flatMap(key -> connection.queryFirstRow(key.query()).map(key::describe).stream())
        .findFirst();
  }

  private String query() {
    String rows =
        "(SELECT ctid AS place, %s FROM ONLY %s WHERE %s)"
            .formatted(each(i -> parts.get(i) + " AS c" + i, ", "), table, predicate);
    String values = each(i -> "a.c" + i, ", ");
    return operators.isEmpty()
        ? "SELECT %1$s FROM %2$s a WHERE %3$s GROUP BY %1$s HAVING count(*) > 1"
            .formatted(values, rows, nullsNotDistinct ? "true" : "num_nulls(" + values + ") = 0")
        : "SELECT %1$s FROM %2$s a JOIN %2$s b ON a.place <> b.place AND %3$s"
            .formatted(
                values, rows, each(i -> "a.c" + i + " " + operators.get(i) + " b.c" + i, " AND "));
  }

  private String describe(String values) {
    return name
        + ": two rows of "
        + table
        + " conflict on ("
        + String.join(", ", parts)
        + ") = ("
        + values
        + ")";
  }

  private String each(IntFunction<String> part, String separator) {
    return IntStream.range(0, parts.size()).mapToObj(part).collect(joining(separator));
  }
}
