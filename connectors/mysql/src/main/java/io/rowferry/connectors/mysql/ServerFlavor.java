package io.rowferry.connectors.mysql;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;

/**
 * What differs between the two servers. They are unlike engines: neither knows all of the other's
 * types and collations.
 *
 * @param settings the session's settings that only this server has
 * @param identity an expression that tells this server from any other
 * @param exactCollation compares by code point and counts trailing blanks, so that distinct keys
 *     stay distinct
 * @param explain leaves the query, with its views written out, in a note
 */
record ServerFlavor(
    String engine, String settings, String identity, String exactCollation, String explain) {
  static final ServerFlavor MYSQL =
      new ServerFlavor(
          "mysql",
          "max_execution_time = 0, information_schema_stats_expiry = 0",
          "concat(@@server_uuid, @@hostname, @@port)",
          "utf8mb4_0900_bin",
          "EXPLAIN FORMAT=TRADITIONAL ");

  static final ServerFlavor MARIADB =
      new ServerFlavor(
          "mariadb",
          "max_statement_time = 0, check_constraint_checks = 1, system_versioning_asof = DEFAULT",
          "concat(@@hostname, @@port, @@datadir, @@server_id)",
          "utf8mb4_nopad_bin",
          "EXPLAIN EXTENDED ");

  /** What a column of this native type holds here. MariaDB drops the sign of a zero. */
  ValueType type(String nativeType) {
    ValueType type = MySqlTypes.parse(nativeType);
    return equals(MARIADB) && type.kind() == Kind.FLOAT ? type.with(Trait.ONE_ZERO) : type;
  }

  static ServerFlavor of(SqlConnection connection) {
    return MySqlDialect.of(connection).server();
  }
}
