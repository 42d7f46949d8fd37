/** Reads the changes of MySQL and MariaDB from the binary log. */
@NullMarked
package io.rowferry.connectors.mysql.log;

import org.jspecify.annotations.NullMarked;
