/** The metadata store, in SQLite or PostgreSQL. Each other package holds its own tables' SQL. */
@NullMarked
package io.rowferry.api.store;

import org.jspecify.annotations.NullMarked;
