/** Checks an Oracle source, and configures Debezium to read its redo log. */
@NullMarked
package io.rowferry.connectors.oracle.log;

import org.jspecify.annotations.NullMarked;
