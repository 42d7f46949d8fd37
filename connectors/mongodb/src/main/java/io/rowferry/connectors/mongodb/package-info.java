/** MongoDB: a collection is a table, and each top-level field a column. */
@NullMarked
package io.rowferry.connectors.mongodb;

import org.jspecify.annotations.NullMarked;
