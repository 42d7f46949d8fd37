/**
 * The SQLite connector. A database is one file with one writer at a time, and its column types are
 * not enforced.
 */
@NullMarked
package io.rowferry.connectors.sqlite;

import org.jspecify.annotations.NullMarked;
