package io.rowferry.connectors.postgres;

import io.rowferry.connectors.sql.SqlConnection;
import java.util.List;
import java.util.Optional;

/**
 * Checks that a table can safely be replaced by its shadow table, and that both have the same
 * definition.
 */
record PostgresSwapChecks(SqlConnection connection) {
  private static final int MAX_POLLS = 20;

  /**
   * Returns the reason why a table cannot be swapped. Every object that depends on the table or on
   * one of its parts must itself be a part listed in "own".
   */
  private static final String OBSTACLE =
      """
      WITH t AS (SELECT * FROM pg_class WHERE oid = ?::regclass),
      keys AS (SELECT k.oid FROM pg_constraint k, t WHERE k.conrelid = t.oid AND k.confrelid <> t.oid
               AND (k.contype = 'f' OR k.contype IN ('p', 'u', 'x', 'c', 'n') AND NOT k.condeferrable)),
      sequences AS (SELECT d.objid, d.deptype FROM t, pg_depend d JOIN pg_sequence s ON s.seqrelid = d.objid
                    WHERE d.classid = 'pg_class'::regclass AND d.refclassid = 'pg_class'::regclass AND d.refobjid = t.oid),
      own(class, id) AS (
        SELECT 'pg_class'::regclass::oid, unnest(ARRAY[oid, reltoastrelid]) FROM t
        UNION ALL SELECT 'pg_type'::regclass, unnest(ARRAY[y.oid, y.typarray]) FROM t JOIN pg_type y ON y.oid = t.reltype
        UNION ALL SELECT 'pg_class'::regclass, indexrelid FROM t JOIN pg_index ON indrelid IN (t.oid, t.reltoastrelid) WHERE indisvalid
        UNION ALL SELECT 'pg_class'::regclass, objid FROM sequences WHERE deptype = 'i'
        UNION ALL SELECT 'pg_attrdef'::regclass, d.oid FROM t JOIN pg_attrdef d ON d.adrelid = t.oid
        UNION ALL SELECT 'pg_constraint'::regclass, oid FROM keys
        UNION ALL SELECT 'pg_trigger'::regclass, g.oid FROM keys JOIN pg_trigger g ON g.tgconstraint = keys.oid WHERE tgisinternal AND tgenabled = 'O')
      SELECT CASE
        WHEN relkind <> 'r' OR relispartition OR EXISTS (SELECT FROM pg_inherits WHERE t.oid IN (inhrelid, inhparent)) THEN 'it is partitioned, a partition, or part of an inheritance'
        WHEN reloftype <> 0 THEN 'it is a typed table'
        WHEN relrowsecurity OR relforcerowsecurity THEN 'it has row security'
        WHEN NOT pg_has_role(relowner, 'USAGE') OR NOT has_schema_privilege(relnamespace, 'CREATE') THEN 'the account does not own it, or may not create tables in its schema'
        WHEN EXISTS (SELECT FROM own JOIN pg_seclabel ON classoid = class AND objoid = id) THEN 'it has a security label'
        WHEN EXISTS (SELECT FROM own JOIN pg_depend ON classid = class AND objid = id WHERE deptype IN ('e', 'x')) THEN 'it belongs to an extension'
        WHEN EXISTS (SELECT FROM pg_publication_tables JOIN pg_namespace n ON n.nspname = schemaname WHERE n.oid = relnamespace AND tablename = relname)
          OR EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = t.oid)
          OR EXISTS (SELECT FROM pg_replication_slots WHERE database = current_database() AND plugin <> 'pgoutput') THEN 'it takes part in logical replication'
        WHEN EXISTS (SELECT FROM pg_stat_replication JOIN pg_stat_activity a USING (pid) WHERE a.datid IS NULL) THEN 'the server has a standby, whose readers cannot be seen from here'
        ELSE (SELECT pg_describe_object(classid, objid, 0) || ' depends on it' FROM own JOIN pg_depend ON refclassid = class AND refobjid = id
              WHERE (classid, objid) NOT IN (SELECT * FROM own) AND NOT (classid = 'pg_class'::regclass AND objid IN (SELECT objid FROM sequences)) LIMIT 1)
      END FROM t
      """;

  /**
   * Describes the table in one row for each of its parts. The rows contain no OID that a swap would
   * change.
   */
  private static final String DEFINITION =
      """
      WITH t AS (SELECT * FROM pg_class WHERE oid = ?::regclass),
      relations AS (
        SELECT oid FROM t UNION ALL SELECT indexrelid FROM t JOIN pg_index ON indrelid = t.oid
        UNION ALL SELECT d.objid FROM t, pg_depend d JOIN pg_sequence s ON s.seqrelid = d.objid
          WHERE d.classid = 'pg_class'::regclass AND d.refclassid = 'pg_class'::regclass AND d.refobjid = t.oid)
      SELECT ROW(c.relname, c.relnamespace, c.relkind, c.relowner, c.relpersistence, c.relreplident, c.reltablespace, c.relam, obj_description(c.oid, 'pg_class'),
          ARRAY(SELECT unnest(c.reloptions) ORDER BY 1), ARRAY(SELECT unnest(reloptions) FROM pg_class WHERE oid = c.reltoastrelid ORDER BY 1),
          ARRAY(SELECT unnest(coalesce(c.relacl, acldefault(CASE c.relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", c.relowner)))::text ORDER BY 1),
          (SELECT ROW(typname, typacl, obj_description(oid, 'pg_type')) FROM pg_type WHERE oid = c.reltype),
          (SELECT to_jsonb(s) - 'seqrelid' FROM pg_sequence s WHERE seqrelid = c.oid),
          (SELECT ROW(pg_get_indexdef(c.oid), indisreplident, indisclustered, ARRAY(SELECT attstattarget FROM pg_attribute WHERE attrelid = c.oid ORDER BY attnum))
           FROM pg_index WHERE indexrelid = c.oid))::text
      FROM relations JOIN pg_class c USING (oid)
      UNION ALL SELECT ROW(row_number() OVER (ORDER BY attnum), to_jsonb(a) - '{attrelid,attnum,attndims,atthasmissing,attmissingval,attacl}'::text[],
          ARRAY(SELECT unnest(attacl)::text ORDER BY 1), col_description(attrelid, attnum), pg_get_serial_sequence(attrelid::regclass::text, attname),
          (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum))::text
      FROM t JOIN pg_attribute a ON attrelid = t.oid WHERE attnum > 0 AND NOT attisdropped
      UNION ALL SELECT ROW(conname, pg_get_constraintdef(k.oid), obj_description(k.oid, 'pg_constraint'))::text
      FROM t JOIN pg_constraint k ON conrelid = t.oid WHERE conparentid = 0
      ORDER BY 1
      """;

  /**
   * Autovacuum is excluded by having no user. age() is relative to this transaction, which began
   * after the load.
   */
  private static final String OLDER_SNAPSHOT =
      """
      SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
        AND usesysid IS NOT NULL AND age(backend_xmin) > 0 AND application_name <> ?
      """;

  Optional<String> obstacle(String table) {
    return connection.text(OBSTACLE, table);
  }

  List<String> definition(String table) {
    return connection.texts(DEFINITION, table);
  }

  /**
   * Waits up to a second for snapshots taken before the end of the load, and returns whether they
   * all ended. After a swap, such a snapshot would read the shadow table and see only some of its
   * rows, or none.
   */
  boolean awaitOlderSnapshots(String runId) {
    for (int poll = 0; poll < MAX_POLLS; poll++) {
      connection.execute("SELECT pg_stat_clear_snapshot()");
      if (connection.text(OLDER_SNAPSHOT, "rowferry " + runId).isEmpty()) {
        return true;
      }
      connection.execute("SELECT pg_sleep(0.05)");
    }
    return false;
  }
}
