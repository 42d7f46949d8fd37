package io.rowferry.connectors.oracle;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sql.SqlConnection;
import java.util.stream.Stream;

/** Identifies the database that a session is connected to, from {@code SYS_CONTEXT}. */
record OracleInstance(
    String name, String uniqueName, String container, String instance, String host, String role) {

  static OracleInstance of(SqlConnection connection) {
    return connection
        .query(
            Stream.of(
                    "DB_NAME",
                    "DB_UNIQUE_NAME",
                    "CON_NAME",
                    "INSTANCE_NAME",
                    "SERVER_HOST",
                    "DATABASE_ROLE")
                .map(key -> "SYS_CONTEXT('USERENV', '" + key + "')")
                .collect(joining(", ", "SELECT ", " FROM dual")),
            row ->
                new OracleInstance(
                    requireNonNullElse(row.getString(1), ""),
                    requireNonNullElse(row.getString(2), ""),
                    requireNonNullElse(row.getString(3), ""),
                    requireNonNullElse(row.getString(4), ""),
                    requireNonNullElse(row.getString(5), ""),
                    requireNonNullElse(row.getString(6), "")))
        .get(0);
  }

  /**
   * Includes the host, because databases cloned from one image share all their names. The host is
   * omitted for a cluster, which spans several hosts. A cluster is recognized by an instance name
   * that adds a number to the database's name.
   */
  String identity() {
    boolean clustered =
        instance.matches(".*\\d")
            && !instance.equalsIgnoreCase(name)
            && !instance.equalsIgnoreCase(uniqueName);
    return uniqueName + "/" + container + "/" + (clustered ? "*" : host);
  }

  /** A standby has the same names as its primary, except for DB_UNIQUE_NAME. */
  boolean mayBeStandbyOf(OracleInstance other) {
    return role.endsWith("STANDBY") && name.equals(other.name) && container.equals(other.container);
  }
}
