/** Plans a migration between two PostgreSQL databases from the source's {@code pg_dump}. */
@NullMarked
package io.rowferry.connectors.postgres.migration;

import org.jspecify.annotations.NullMarked;
