/** SQLite: one file, one writer, and types that nothing enforces. */
@NullMarked
package io.rowferry.connectors.sqlite;

import org.jspecify.annotations.NullMarked;
