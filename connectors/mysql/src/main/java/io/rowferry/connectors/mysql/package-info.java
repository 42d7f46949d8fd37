/** The MySQL and MariaDB connector. It streams query results, and writes with LOAD DATA LOCAL. */
@NullMarked
package io.rowferry.connectors.mysql;

import org.jspecify.annotations.NullMarked;
