package io.rowferry.connectors.postgres;

import io.rowferry.connectors.migration.ObjectOutcome;
import io.rowferry.connectors.schema.OtherObject;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists the objects that are not tables, with their source text. The search path must be empty. */
record PostgresOtherObjects(SqlConnection connection) {
  /** It leaves out what belongs to an extension, and what the server makes for another object. */
  private static final String OBJECTS =
      """
      WITH objects(catalog, oid, kind, namespace, name, owner, text) AS (
        SELECT tableoid, oid, CASE relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' ELSE 'foreign table' END,
          relnamespace, relname::text, 0::oid, CASE WHEN relkind <> 'f' THEN pg_get_viewdef(oid) ELSE '' END
        FROM pg_class WHERE relkind IN ('v', 'm', 'f') AND NOT relispartition AND oid >= 16384
        UNION ALL
        SELECT tableoid, oid, 'partition', relnamespace, relname, pg_partition_root(oid)::oid, pg_get_expr(relpartbound, oid)
        FROM pg_class WHERE relispartition AND relkind IN ('r', 'p', 'f')
        UNION ALL
        SELECT c.tableoid, c.oid, 'index of a partition', c.relnamespace, c.relname, pg_partition_root(t.oid)::oid, pg_get_indexdef(c.oid)
        FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_class t ON t.oid = i.indrelid WHERE t.relispartition AND NOT c.relispartition
        UNION ALL
        SELECT k.tableoid, k.oid, 'constraint of a partition', k.connamespace, k.conname, pg_partition_root(t.oid)::oid, pg_get_constraintdef(k.oid)
        FROM pg_constraint k JOIN pg_class t ON t.oid = k.conrelid WHERE t.relispartition AND k.contype = 'c' AND k.coninhcount = 0
        UNION ALL
        SELECT tableoid, oid, CASE prokind WHEN 'p' THEN 'procedure' WHEN 'a' THEN 'aggregate' ELSE 'function' END,
          pronamespace, proname, 0, CASE prokind WHEN 'a' THEN oid::regprocedure::text ELSE pg_get_functiondef(oid) END
        FROM pg_proc WHERE oid >= 16384
        UNION ALL
        SELECT g.tableoid, g.oid, 'trigger', t.relnamespace, t.relname || '.' || g.tgname, t.oid, pg_get_triggerdef(g.oid)
        FROM pg_trigger g JOIN pg_class t ON t.oid = g.tgrelid WHERE NOT g.tgisinternal
        UNION ALL
        SELECT r.tableoid, r.oid, 'rule', t.relnamespace, t.relname || '.' || r.rulename, t.oid, pg_get_ruledef(r.oid)
        FROM pg_rewrite r JOIN pg_class t ON t.oid = r.ev_class WHERE r.rulename <> '_RETURN' AND r.oid >= 16384
        UNION ALL
        SELECT p.tableoid, p.oid, 'policy', t.relnamespace, t.relname || '.' || p.polname, t.oid,
          concat('USING ' || pg_get_expr(p.polqual, t.oid), ' WITH CHECK ' || pg_get_expr(p.polwithcheck, t.oid))
        FROM pg_policy p JOIN pg_class t ON t.oid = p.polrelid
        UNION ALL
        SELECT tableoid, oid, CASE typtype WHEN 'e' THEN 'enum type' WHEN 'd' THEN 'domain' ELSE 'type' END, typnamespace, typname, 0, ''
        FROM pg_type WHERE oid >= 16384
        UNION ALL
        SELECT tableoid, oid, 'extension', 0, extname, 0, 'CREATE EXTENSION ' || quote_ident(extname) FROM pg_extension WHERE extname <> 'plpgsql'
        UNION ALL
        SELECT 0, 0, 'large objects', 0, 'pg_largeobject', 0, '' WHERE EXISTS (SELECT FROM pg_largeobject_metadata)
        UNION ALL
        SELECT x.tableoid, x.oid, d.type, 0, d.identity, 0, '' FROM (
          SELECT tableoid, oid FROM pg_operator UNION ALL SELECT tableoid, oid FROM pg_opclass
          UNION ALL SELECT tableoid, oid FROM pg_cast UNION ALL SELECT tableoid, oid FROM pg_conversion
          UNION ALL SELECT tableoid, oid FROM pg_collation WHERE collnamespace <> 'pg_catalog'::regnamespace
          UNION ALL SELECT tableoid, oid FROM pg_ts_config UNION ALL SELECT tableoid, oid FROM pg_ts_dict
          UNION ALL SELECT tableoid, oid FROM pg_event_trigger UNION ALL SELECT tableoid, oid FROM pg_statistic_ext
          UNION ALL SELECT tableoid, oid FROM pg_foreign_server UNION ALL SELECT tableoid, oid FROM pg_language
          UNION ALL SELECT tableoid, oid FROM pg_publication WHERE pubname !~ '^rowferry') x,
          pg_identify_object(x.tableoid, x.oid, 0) d WHERE x.oid >= 16384)
      SELECT o.kind, coalesce(n.nspname, ''), o.name, tn.nspname, t.relname, o.text
      FROM objects o LEFT JOIN pg_namespace n ON n.oid = o.namespace
      LEFT JOIN pg_class t ON t.oid = o.owner LEFT JOIN pg_namespace tn ON tn.oid = t.relnamespace
      WHERE coalesce(n.nspname, '') !~ '^pg_' AND NOT EXISTS (
        SELECT FROM pg_depend d WHERE d.classid = o.catalog AND d.objid = o.oid AND d.objsubid = 0
          AND (d.deptype IN ('e', 'P') OR (d.deptype = 'i' AND o.catalog <> 'pg_class'::regclass)))
      ORDER BY 1, 2, 3, 6""";

  List<OtherObject> list() {
    return connection.query(
        OBJECTS,
        row ->
            describe(
                row.getString(1),
                new TableName(row.getString(2), row.getString(3)),
                row.getString(5) == null ? null : new TableName(row.getString(4), row.getString(5)),
                row.getString(6)));
  }

  private static OtherObject describe(
      String kind, TableName name, @Nullable TableName table, String text) {
    if (kind.equals("extension") && name.name().equals("citext")) {
      return new OtherObject(
          kind,
          name,
          null,
          ObjectOutcome.CONVERTED,
          "Its columns get a collation that ignores letter case.",
          text);
    }
    return switch (kind) {
      case "partition" ->
          new OtherObject(
              kind,
              name,
              table,
              ObjectOutcome.DIFFERENT,
              "Its rows are in the table " + table + ".",
              text);
      case "enum type", "domain" ->
          new OtherObject(
              kind,
              name,
              null,
              ObjectOutcome.CONVERTED,
              "Each column of this type gets its values and rules.",
              text);
      case "type" ->
          new OtherObject(
              kind,
              name,
              null,
              ObjectOutcome.DIFFERENT,
              "The columns of this type hold its text form.",
              text);
      case "large objects" ->
          new OtherObject(
              kind,
              name,
              null,
              ObjectOutcome.MANUAL,
              "Large objects are not copied to another engine. The columns that refer to them hold only their numbers.",
              text);
      default -> OtherObject.manual(kind, name, table, text);
    };
  }
}
