package io.rowferry.connectors.postgres;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.NativeParts;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Finds the extensions whose functions and operator classes a table's defaults, checks and indexes
 * use.
 */
final class PostgresExtensions {
  /** No type's name can begin like this, since it would be quoted. */
  private static final String PREFIX = "EXTENSION ";

  /**
   * The extensions of the table {@code described.id}. A default belongs to its column. Anything
   * else counts for the table's first column.
   */
  static final String NEEDED =
      """
      SELECT DISTINCT e.extname, n.nspname,
        (SELECT attname FROM pg_attribute WHERE attrelid = t.id AND attnum >= part.place AND NOT attisdropped ORDER BY attnum LIMIT 1)
      FROM (SELECT described.id) t, LATERAL (
        SELECT tableoid, oid, adnum FROM pg_attrdef WHERE adrelid = t.id
        UNION ALL SELECT tableoid, oid, 1 FROM pg_constraint WHERE conrelid = t.id
        UNION ALL SELECT 'pg_class'::regclass::oid, indexrelid, 1 FROM pg_index WHERE indrelid = t.id) part(catalog, id, place),
      LATERAL (
        SELECT member.refobjid FROM pg_depend used
        JOIN pg_depend member ON member.classid = used.refclassid AND member.objid = used.refobjid AND member.deptype = 'e'
        WHERE used.classid = part.catalog AND used.objid = part.id AND used.refobjid <> t.id OFFSET 0) needed
      JOIN pg_extension e ON e.oid = needed.refobjid JOIN pg_namespace n ON n.oid = e.extnamespace
      ORDER BY 1, 3""";

  private PostgresExtensions() {}

  /** Reads a row of {@link #NEEDED}. */
  static NativeParts.UserType of(ResultSet row, SqlDialect dialect) throws SQLException {
    return new NativeParts.UserType(
        row.getString(2),
        PREFIX + row.getString(1),
        row.getString(3),
        "CREATE EXTENSION IF NOT EXISTS "
            + dialect.quote(row.getString(1))
            + " SCHEMA "
            + dialect.quote(row.getString(2))
            + " CASCADE");
  }

  static boolean isExtension(NativeParts.UserType need) {
    return need.qualifiedName().startsWith(PREFIX);
  }

  /**
   * Returns a statement that installs the extension if the account may. The rows can be copied
   * without it, and the run then reports each index, check or default that it could not create.
   */
  static Optional<String> attempt(SqlConnection sink, NativeParts.UserType extension) {
    SqlDialect dialect = sink.dialect();
    return sink.text(
            "SELECT 1 FROM pg_available_extensions WHERE name = ? AND installed_version IS NULL",
            extension.qualifiedName().substring(PREFIX.length()))
        .map(
            available ->
                "DO "
                    + dialect.literal(
                        "BEGIN IF to_regnamespace("
                            + dialect.literal(dialect.quote(extension.schema()))
                            + ") IS NULL THEN CREATE SCHEMA "
                            + dialect.quote(extension.schema())
                            + "; END IF; "
                            + extension.statement()
                            + "; EXCEPTION WHEN insufficient_privilege THEN NULL; END"));
  }
}
