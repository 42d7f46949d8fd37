/** Builds envelopes with Debezium, and runs its engine for snapshots, Oracle and SQL Server. */
@NullMarked
package io.rowferry.cdc.debezium;

import org.jspecify.annotations.NullMarked;
