/** Plans a migration between MySQL and MariaDB servers from the source's SHOW CREATE statements. */
@NullMarked
package io.rowferry.connectors.mysql.migration;

import org.jspecify.annotations.NullMarked;
