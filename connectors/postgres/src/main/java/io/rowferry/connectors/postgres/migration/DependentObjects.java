package io.rowferry.connectors.postgres.migration;

import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.sql.SqlConnection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds what PostgreSQL would drop together with some objects. */
public final class DependentObjects {
  /**
   * {@code own} holds the named objects and their parts. A partition depends on its table as a part
   * does, but has rows of its own. The parts to which the server gives a name are not listed. An
   * operator of a converted enum counts as a part of its function.
   */
  private static final String QUERY =
      """
      WITH RECURSIVE own(catalog, id) AS (
        SELECT * FROM unnest(?::text[]::oid[], ?::text[]::oid[])
        UNION
        SELECT d.classid, d.objid FROM pg_depend d JOIN own ON d.refclassid = own.catalog AND d.refobjid = own.id
        WHERE (d.deptype <> 'n' OR d.classid = 'pg_user_mapping'::regclass
            OR (d.classid = 'pg_operator'::regclass AND d.refclassid = 'pg_proc'::regclass
              AND EXISTS (SELECT FROM pg_proc p WHERE p.oid = d.refobjid AND p.proname ~ '_enum_(eq|ne|like|not_like)$'))) AND NOT (d.classid = 'pg_class'::regclass
          AND EXISTS (SELECT FROM pg_class c WHERE c.oid = d.objid AND c.relkind IN ('r', 'p', 'f'))))
      SELECT regexp_replace(pg_describe_object(d.classid, d.objid, d.objsubid), '^rule _RETURN on ', ''), NULL
      FROM pg_depend d JOIN own ON d.refclassid = own.catalog AND d.refobjid = own.id
      WHERE NOT EXISTS (SELECT FROM own o WHERE o.catalog = d.classid AND o.id = d.objid)
      UNION ALL
      SELECT pg_describe_object(catalog, id, 0), part.name::text FROM own JOIN (
        SELECT tableoid, oid, relname FROM pg_class
          WHERE relkind IN ('i', 'I') AND NOT relispartition AND relnamespace <> 'pg_toast'::regnamespace
        UNION ALL SELECT tableoid, oid, conname FROM pg_constraint
          WHERE conparentid = 0 AND (contype = 'f' OR (contype = 'c' AND conname !~ '_check[0-9]*$'))
        UNION ALL SELECT tableoid, oid, tgname FROM pg_trigger WHERE NOT tgisinternal
        UNION ALL SELECT tableoid, oid, rulename FROM pg_rewrite WHERE rulename <> '_RETURN'
        UNION ALL SELECT tableoid, oid, polname FROM pg_policy
        UNION ALL SELECT tableoid, oid, stxname FROM pg_statistic_ext
      ) part(catalog, id, name) USING (catalog, id)""";

  private DependentObjects() {}

  public static List<SchemaEditor.Dependent> of(SqlConnection connection, Set<TargetName> names) {
    List<DumpEntry.CatalogId> ids =
        SourceObjects.read(connection).names().entrySet().stream()
            .filter(object -> names.contains(object.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    return connection.query(
        QUERY,
        row -> new SchemaEditor.Dependent(row.getString(1), row.getString(2)),
        ids.stream().map(id -> Long.toString(id.catalog())).toArray(String[]::new),
        ids.stream().map(id -> Long.toString(id.oid())).toArray(String[]::new));
  }
}
