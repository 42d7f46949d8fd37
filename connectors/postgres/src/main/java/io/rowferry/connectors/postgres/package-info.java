/** PostgreSQL: COPY both ways, exported snapshots, ranges of ctid. */
@NullMarked
package io.rowferry.connectors.postgres;

import org.jspecify.annotations.NullMarked;
