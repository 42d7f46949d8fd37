package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlTables;
import io.rowferry.connectors.table.TableName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

final class PostgresTables extends SqlTables {
  private static final String REFERRERS =
      """
      SELECT DISTINCT n.nspname, c.relname FROM pg_constraint k
      JOIN pg_class c ON c.oid = coalesce(pg_partition_root(k.conrelid), k.conrelid) JOIN pg_namespace n ON n.oid = c.relnamespace
      WHERE k.contype = 'f' AND k.confrelid = ?::regclass
      """;

  /**
   * Owned sequences, identities, and sequences that a default calls. The subquery hides the table
   * from the planner, which then keeps one plan for all.
   */
  private static final String SEQUENCES =
      """
      SELECT a.attname, s.seqrelid::regclass::text, s.seqincrement > 0, s.seqmin, s.seqmax
      FROM pg_attribute a LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
      JOIN pg_sequence s ON s.seqrelid = coalesce(
        pg_get_serial_sequence(a.attrelid::regclass::text, a.attname)::regclass,
        (SELECT min(p.refobjid) FROM pg_depend p WHERE p.classid = 'pg_attrdef'::regclass AND p.objid = d.oid AND p.refobjid <> a.attrelid))
      WHERE a.attrelid = (SELECT ?::regclass) AND (a.atthasdef OR a.attidentity <> '') AND NOT a.attisdropped AND a.atttypid IN (20, 21, 23, 1700)
      """;

  private record Sequence(String column, String name, boolean ascends, long least, long most) {}

  PostgresTables(SqlConnection link) {
    super(link);
  }

  /**
   * A partitioned table's rows are its partitions'; an inheriting table's rows are not its
   * parent's.
   */
  @Override
  public String ownRows(TableName table) {
    String name = dialect.qualified(table);
    return link.text(
                "SELECT 1 FROM pg_class WHERE oid = ?::regclass AND relkind = 'r' AND relhassubclass",
                name)
            .isPresent()
        ? "ONLY " + name
        : name;
  }

  @Override
  public Optional<String> id(TableName table) {
    return link.text("SELECT to_regclass(?)::oid", dialect.qualified(table));
  }

  @Override
  public boolean exists(TableName table) {
    return link.text("SELECT to_regclass(?)", dialect.qualified(table)).isPresent();
  }

  /** TRUNCATE is refused for a table that one outside the statement refers to. */
  @Override
  public void truncate(List<TableName> tables) {
    Map<TableName, List<TableName>> referrers = new LinkedHashMap<>();
    for (TableName table : tables) {
      if (may("TRUNCATE", table)) {
        referrers.put(
            table,
            link.query(
                REFERRERS,
                row -> new TableName(row.getString(1), row.getString(2)),
                dialect.qualified(table)));
      }
    }
    boolean shrinking = true;
    while (shrinking) {
      shrinking = referrers.values().removeIf(others -> !referrers.keySet().containsAll(others));
    }
    if (!referrers.isEmpty()) {
      link.execute(
          "TRUNCATE " + referrers.keySet().stream().map(this::ownRows).collect(joining(", ")));
    }
    tables.stream().filter(table -> !referrers.containsKey(table)).forEach(this::deleteRows);
  }

  @Override
  public void advanceSequences(TableName table) {
    for (Sequence sequence :
        link.query(
            SEQUENCES,
            row ->
                new Sequence(
                    row.getString(1),
                    row.getString(2),
                    row.getBoolean(3),
                    row.getLong(4),
                    row.getLong(5)),
            dialect.qualified(table))) {
      link.execute(
          "SELECT setval(%s, furthest::int8) FROM (SELECT %s(%s) AS furthest FROM %s) keys, %s WHERE furthest %s last_value AND furthest BETWEEN %d AND %d"
              .formatted(
                  dialect.literal(sequence.name()),
                  sequence.ascends() ? "max" : "min",
                  dialect.quote(sequence.column()),
                  dialect.qualified(table),
                  sequence.name(),
                  sequence.ascends() ? ">=" : "<=",
                  sequence.least(),
                  sequence.most()));
    }
  }

  @Override
  public void checkWritable(TableName table) {
    String name = dialect.qualified(table);
    if (link.text(
            "SELECT 1 WHERE has_any_column_privilege(?::regclass, 'INSERT') AND NOT row_security_active(?::regclass)",
            name,
            name)
        .isEmpty()) {
      throw StoreException.permanent(
          "The account may not insert into " + table + ", or row security applies to it there.");
    }
  }

  private boolean may(String privilege, TableName table) {
    return link.text(
            "SELECT 1 WHERE has_table_privilege(?::regclass, ?)",
            dialect.qualified(table),
            privilege)
        .isPresent();
  }
}
