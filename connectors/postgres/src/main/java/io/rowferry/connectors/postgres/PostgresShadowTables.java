package io.rowferry.connectors.postgres;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.ShadowTables;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Swaps inside the publishing transaction, under a savepoint. The swap stands only if the catalog
 * then describes the new table exactly as it described the old one.
 */
final class PostgresShadowTables implements ShadowTables {
  /** Readers queue behind a swap that waits. Autovacuum gives way after one second. */
  private static final String LOCK_TIMEOUT = "1500ms";

  private static final String TABLE = "WITH t AS (SELECT * FROM pg_class WHERE oid = ?::regclass)";

  private static final String OPTIONS =
      """
      SELECT format('ALTER TABLE %s SET (%s%I = %L)', ?::text, prefix, option_name, option_value)
      FROM t, LATERAL (SELECT '', t.reloptions UNION ALL SELECT 'toast.', reloptions FROM pg_class WHERE oid = t.reltoastrelid) o(prefix, options),
        pg_options_to_table(options)
      """;

  private static final String CREATE =
      """
      SELECT format('CREATE %s TABLE %s (LIKE %s INCLUDING ALL) USING %I %s', CASE relpersistence WHEN 'u' THEN 'UNLOGGED' END, ?::text, t.oid::regclass,
        (SELECT amname FROM pg_am WHERE oid = relam), (SELECT format('TABLESPACE %I', spcname) FROM pg_tablespace WHERE oid = reltablespace)) FROM t
      """;

  private static final String FOREIGN_KEYS =
      """
      SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s', ?::text, conname, pg_get_constraintdef(k.oid))
      FROM t JOIN pg_constraint k ON conrelid = t.oid WHERE contype = 'f' AND conparentid = 0 ORDER BY k.oid
      """;

  /** LIKE names the twin's indexes itself, so they are matched by what they are. */
  private static final String INDEXES =
      """
      WITH defined AS (
        SELECT indrelid, indexrelid, ROW(indisprimary, indisunique, substring(pg_get_indexdef(indexrelid) FROM ' USING .*'),
          (SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = indrelid AND conindid = indexrelid AND contype <> 'f'))::text AS definition
        FROM pg_index WHERE indrelid IN (?::regclass, ?::regclass)),
      numbered AS (SELECT *, row_number() OVER (PARTITION BY indrelid, definition ORDER BY indexrelid) AS place FROM defined)
      SELECT c.relname, twin.indexrelid::regclass::text FROM numbered own JOIN numbered twin USING (definition, place) JOIN pg_class c ON c.oid = own.indexrelid
      WHERE own.indrelid = ?::regclass AND twin.indrelid <> own.indrelid
      """;

  private static final String SEQUENCES =
      """
      SELECT c.relname, c.oid::regclass::text, attname, seqincrement > 0, format_type(seqtypid, NULL),
        CASE WHEN d.deptype = 'i' THEN pg_get_serial_sequence(?, attname) END
      FROM t JOIN pg_depend d ON d.refclassid = 'pg_class'::regclass AND d.refobjid = t.oid AND d.classid = 'pg_class'::regclass
      JOIN pg_sequence ON seqrelid = d.objid JOIN pg_class c ON c.oid = d.objid JOIN pg_attribute ON attrelid = t.oid AND attnum = d.refobjsubid
      """;

  /** What LIKE leaves out, as statements that name the table and its parts as they are now. */
  private static final String PROPERTIES =
      """
      , columns AS (SELECT a.* FROM t JOIN pg_attribute a ON attrelid = t.oid WHERE attnum > 0 AND NOT attisdropped)
      SELECT format('COMMENT ON TABLE %s IS %L', oid::regclass, obj_description(oid, 'pg_class')) FROM t
      UNION ALL SELECT format('COMMENT ON CONSTRAINT %I ON %s IS %L', conname, conrelid::regclass, description)
        FROM t JOIN pg_constraint k ON conrelid = t.oid JOIN pg_description ON classoid = 'pg_constraint'::regclass AND objoid = k.oid
      UNION ALL SELECT format('COMMENT ON SEQUENCE %s IS %L', s::regclass, obj_description(s::regclass, 'pg_class'))
        FROM columns, pg_get_serial_sequence(attrelid::regclass::text, attname) s WHERE attidentity <> ''
      UNION ALL SELECT format('ALTER TABLE %s REPLICA IDENTITY %s', oid::regclass, CASE relreplident WHEN 'f' THEN 'FULL' ELSE 'NOTHING' END) FROM t WHERE relreplident IN ('f', 'n')
      UNION ALL SELECT format('ALTER TABLE %s %s %I', indrelid::regclass, clause, c.relname)
        FROM t JOIN pg_index ON indrelid = t.oid JOIN pg_class c ON c.oid = indexrelid,
          LATERAL (VALUES (indisreplident, 'REPLICA IDENTITY USING INDEX'), (indisclustered, 'CLUSTER ON')) v(wanted, clause) WHERE wanted
      UNION ALL SELECT format('ALTER TABLE %s ALTER %I SET STATISTICS %s', attrelid::regclass, attname, attstattarget) FROM columns WHERE attstattarget >= 0
      UNION ALL SELECT format('ALTER TABLE %s ALTER %I SET (%I = %L)', attrelid::regclass, attname, option_name, option_value) FROM columns, pg_options_to_table(attoptions)
      UNION ALL SELECT format('GRANT %s (%I) ON %s TO %s %s', privilege_type, attname, attrelid::regclass,
          CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END) FROM columns, aclexplode(attacl)
      """;

  private static final String GRANTS =
      """
      SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, is_grantable
      FROM t, aclexplode(coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner)))
      """;

  private final SqlConnection link;
  private final SqlDialect dialect;

  private final PostgresSwapChecks checks;

  /** An index of the table, and what the twin's is called. */
  private record Index(String name, String inTwin) {}

  /** A column's own sequence. An identity has another in the twin; a serial's is shared. */
  private record Sequence(
      String name,
      String qualified,
      String column,
      boolean ascends,
      String type,
      @Nullable String inTwin) {}

  private record Grant(String privilege, String grantee, boolean grantable) {}

  PostgresShadowTables(SqlConnection link) {
    this.link = link;
    this.dialect = link.dialect();

    this.checks = new PostgresSwapChecks(link);
  }

  @Override
  public Optional<String> whyNotSwappable(Table table) {
    return checks.obstacle(dialect.qualified(table.name()));
  }

  @Override
  public void create(Pair pair, List<String> withoutIndexes) {
    String table = dialect.qualified(pair.table());
    String twin = dialect.qualified(pair.shadow());
    drop(pair.shadow());
    link.texts(TABLE + CREATE, table, twin).forEach(link::execute);
    link.texts(TABLE + OPTIONS, table, twin).forEach(link::execute);
    // The swap would have to wait for it.
    link.execute("ALTER TABLE " + twin + " SET (autovacuum_enabled = false)");
    indexes(table, twin).stream()
        .filter(index -> withoutIndexes.contains(index.name()))
        .forEach(index -> link.execute("DROP INDEX " + index.inTwin()));
    for (Sequence sequence : sequences(table, twin)) {
      if (sequence.inTwin() != null) {
        link.execute("ALTER SEQUENCE " + sequence.inTwin() + " AS " + sequence.type());
        catchUp(sequence.qualified(), sequence.inTwin(), sequence.ascends());
      }
    }
  }

  @Override
  public boolean swap(String runId, List<Pair> pairs) {
    if (!checks.outlastOlderSnapshots(runId)) {
      return false;
    }
    String patience = link.text("SHOW lock_timeout").orElseThrow();
    link.execute("SAVEPOINT rowferry_swap");
    try {
      link.execute("SELECT set_config('lock_timeout', ?, true)", LOCK_TIMEOUT);
      // First, since checking them reads the twin, and the table's readers would wait for that.
      for (Pair pair : pairs) {
        link.texts(
                TABLE + FOREIGN_KEYS,
                dialect.qualified(pair.table()),
                dialect.qualified(pair.shadow()))
            .forEach(link::execute);
      }
      if (pairs.stream().allMatch(this::swap)) {
        link.execute("SELECT set_config('lock_timeout', ?, true)", patience);
        return true;
      }
    } catch (StoreException e) {
      // Moving the rows needs no exclusive lock and no ownership, and names a row that breaks a
      // key. If the connection is lost, the next statement says so.
    }
    link.execute("ROLLBACK TO SAVEPOINT rowferry_swap");
    return false;
  }

  @Override
  public boolean swapCommits() {
    return false;
  }

  @Override
  public void drop(TableName twin) {
    link.execute("DROP TABLE IF EXISTS " + dialect.qualified(twin));
  }

  private boolean swap(Pair pair) {
    String table = dialect.qualified(pair.table());
    String twin = dialect.qualified(pair.shadow());
    link.execute("LOCK TABLE " + table + ", " + twin);
    if (checks.obstacle(table).isPresent()) {
      return false;
    }
    List<String> definition = checks.definition(table);
    String owner = link.text(TABLE + "SELECT relowner::regrole FROM t", table).orElseThrow();
    link.execute("ALTER TABLE " + twin + " OWNER TO " + owner + ", RESET (autovacuum_enabled)");
    link.texts(TABLE + OPTIONS, table, twin).forEach(link::execute);
    copyGrants(table, twin);
    List<String> afterDrop = new ArrayList<>();
    afterDrop.add(rename("TABLE", twin, pair.table().name()));
    indexes(table, twin)
        .forEach(index -> afterDrop.add(rename("INDEX", index.inTwin(), index.name())));
    for (Sequence sequence : sequences(table, twin)) {
      if (sequence.inTwin() == null) {
        link.execute(
            "ALTER SEQUENCE %s OWNED BY %s.%s"
                .formatted(sequence.qualified(), twin, dialect.quote(sequence.column())));
      } else {
        catchUp(sequence.qualified(), sequence.inTwin(), sequence.ascends());
        copyGrants(sequence.qualified(), sequence.inTwin());
        afterDrop.add(rename("SEQUENCE", sequence.inTwin(), sequence.name()));
      }
    }
    afterDrop.addAll(link.texts(TABLE + PROPERTIES, table));
    link.execute("DROP TABLE " + table);
    afterDrop.forEach(link::execute);
    return checks.definition(table).equals(definition);
  }

  private String rename(String kind, String qualified, String name) {
    return "ALTER " + kind + " " + qualified + " RENAME TO " + dialect.quote(name);
  }

  /** Default privileges may have given the twin some that the table lacks. */
  private void copyGrants(String from, String to) {
    List<Grant> wanted = grants(from);
    List<Grant> present = grants(to);
    if (wanted.equals(present)) {
      return;
    }
    present.stream()
        .map(Grant::grantee)
        .distinct()
        .forEach(grantee -> link.execute("REVOKE ALL ON " + to + " FROM " + grantee));
    for (Grant grant : wanted) {
      link.execute(
          "GRANT %s ON %s TO %s%s"
              .formatted(
                  grant.privilege(),
                  to,
                  grant.grantee(),
                  grant.grantable() ? " WITH GRANT OPTION" : ""));
    }
  }

  /** The twin's identity never hands out a number that the table's has. */
  private void catchUp(String sequence, String inTwin, boolean ascends) {
    link.execute(
        "SELECT setval(%s, own.last_value, own.is_called) FROM %s own, %s twin WHERE NOT twin.is_called OR own.last_value %s twin.last_value"
            .formatted(dialect.literal(inTwin), sequence, inTwin, ascends ? ">" : "<"));
  }

  private List<Grant> grants(String relation) {
    return link.query(
        TABLE + GRANTS,
        row -> new Grant(row.getString(1), row.getString(2), row.getBoolean(3)),
        relation);
  }

  private List<Index> indexes(String table, String twin) {
    return link.query(
        INDEXES, row -> new Index(row.getString(1), row.getString(2)), table, twin, table);
  }

  private List<Sequence> sequences(String table, String twin) {
    return link.query(
        TABLE + SEQUENCES,
        row ->
            new Sequence(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getBoolean(4),
                row.getString(5),
                row.getString(6)),
        table,
        twin);
  }
}
