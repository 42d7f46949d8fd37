/** Checks a SQL Server source, and configures Debezium to read its change tables. */
@NullMarked
package io.rowferry.connectors.sqlserver.log;

import org.jspecify.annotations.NullMarked;
