package io.rowferry.connectors.postgres.migration;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.rowferry.connectors.migration.SchemaEditor;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.sql.SqlConnection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Lists the user's objects that are neither relations, types nor routines, such as collations and
 * publications. Each is known by the identity that the server gives it.
 */
public final class NamedObjects {
  private static final String QUERY =
      Stream.of(
              "pg_collation",
              "pg_conversion",
              "pg_operator",
              "pg_opclass",
              "pg_opfamily",
              "pg_cast",
              "pg_am",
              "pg_language",
              "pg_ts_config",
              "pg_ts_dict",
              "pg_ts_parser",
              "pg_ts_template",
              "pg_statistic_ext",
              "pg_publication",
              "pg_event_trigger",
              "pg_foreign_data_wrapper",
              "pg_foreign_server")
          .map(catalog -> "SELECT tableoid, oid FROM " + catalog + " WHERE oid >= 16384")
          .collect(
              joining(
                  " UNION ALL ",
                  "SELECT o.catalog::int8, o.id::int8, i.type, i.identity FROM (",
                  ") o(catalog, id), pg_identify_object(o.catalog, o.id, 0) i WHERE NOT EXISTS"
                      + " (SELECT FROM pg_depend WHERE classid = o.catalog AND objid = o.id AND deptype IN ('e', 'i'))"));

  private NamedObjects() {}

  public static List<SchemaEditor.ExistingObject> existing(SqlConnection connection) {
    return connection.query(
        QUERY,
        row -> {
          String kind = row.getString(3);
          String keyword = kind.replace("statistics object", "statistics").replace('-', ' ');
          return new SchemaEditor.ExistingObject(
              name(row),
              kind,
              List.of("DROP " + keyword + " IF EXISTS " + row.getString(4) + " CASCADE"));
        });
  }

  static Map<DumpEntry.CatalogId, TargetName> names(SqlConnection connection) {
    return connection
        .query(
            QUERY,
            row -> Map.entry(new DumpEntry.CatalogId(row.getLong(1), row.getLong(2)), name(row)))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static TargetName name(ResultSet row) throws SQLException {
    return new TargetName(TargetName.Namespace.OTHER, "", row.getString(4));
  }
}
