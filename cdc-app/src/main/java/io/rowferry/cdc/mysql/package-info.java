/** The binary log of MySQL and MariaDB. */
@NullMarked
package io.rowferry.cdc.mysql;

import org.jspecify.annotations.NullMarked;
