/** DuckDB files, as a source, a sink and a stream's replica. */
@NullMarked
package io.rowferry.connectors.duckdb;

import org.jspecify.annotations.NullMarked;
