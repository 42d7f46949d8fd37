/** Any other database, through its own JDBC driver, standard SQL and the driver's metadata. */
@NullMarked
package io.rowferry.connectors.jdbc;

import org.jspecify.annotations.NullMarked;
