/** Reads PostgreSQL's changes through logical replication. */
@NullMarked
package io.rowferry.connectors.postgres.log;

import org.jspecify.annotations.NullMarked;
