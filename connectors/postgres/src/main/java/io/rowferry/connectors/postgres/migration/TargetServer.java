package io.rowferry.connectors.postgres.migration;

import io.rowferry.connectors.sql.SqlConnection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the target has, and what its account may do.
 *
 * @param roles for each role, whether the account may give it an object and still use that object
 * @param extensions those that the server can install, by name
 */
record TargetServer(
    int version,
    String account,
    boolean bypassesRowSecurity,
    boolean createsSchemas,
    Map<String, Boolean> roles,
    Set<String> schemas,
    Set<String> tablespaces,
    Map<String, Extension> extensions) {

  /**
   * An extension that is installed or can be.
   *
   * @param schema null unless it is installed
   */
  record Extension(String version, @Nullable String schema, String comment) {}

  static TargetServer read(SqlConnection target) {
    return new TargetServer(
        majorVersion(target),
        target.text("SELECT current_user").orElseThrow(),
        target
            .text(
                "SELECT 1 FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolbypassrls)")
            .isPresent(),
        target
            .text("SELECT 1 WHERE has_database_privilege(current_database(), 'CREATE')")
            .isPresent(),
        byName(
            target,
            "SELECT rolname, pg_has_role(oid, 'USAGE') FROM pg_roles",
            row -> row.getBoolean(2)),
        Set.copyOf(target.texts("SELECT nspname FROM pg_namespace")),
        Set.copyOf(
            target.texts(
                "SELECT spcname FROM pg_tablespace WHERE has_tablespace_privilege(oid, 'CREATE')")),
        byName(
            target,
            """
            SELECT a.name, coalesce(e.extversion, a.default_version), n.nspname, coalesce(a.comment, '')
            FROM pg_available_extensions a LEFT JOIN pg_extension e ON e.extname = a.name
            LEFT JOIN pg_namespace n ON n.oid = e.extnamespace""",
            row -> new Extension(row.getString(2), row.getString(3), row.getString(4))));
  }

  static int majorVersion(SqlConnection connection) {
    return (int) connection.number("SELECT current_setting('server_version_num')::int / 10000");
  }

  /** The query's first column is the key. */
  static <T> Map<String, T> byName(
      SqlConnection connection, String query, SqlConnection.RowMapper<T> mapper) {
    Map<String, T> found = new LinkedHashMap<>();
    connection
        .query(query, row -> Map.entry(row.getString(1), mapper.map(row)))
        .forEach(row -> found.put(row.getKey(), row.getValue()));
    return found;
  }
}
