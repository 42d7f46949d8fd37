/** Sources whose changes are known only from Debezium's envelopes: Oracle and SQL Server. */
@NullMarked
package io.rowferry.cdc.envelope;

import org.jspecify.annotations.NullMarked;
