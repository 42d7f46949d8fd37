/**
 * The PostgreSQL connector. It reads and writes with COPY, shares exported snapshots, and splits
 * tables by key or ctid.
 */
@NullMarked
package io.rowferry.connectors.postgres;

import org.jspecify.annotations.NullMarked;
