/**
 * The connector for any other database. It uses the database's own JDBC driver, the driver's
 * metadata and standard SQL.
 */
@NullMarked
package io.rowferry.connectors.jdbc;

import org.jspecify.annotations.NullMarked;
