/** The MongoDB source and sink. A collection is a table, and each top-level field is a column. */
@NullMarked
package io.rowferry.connectors.mongodb;

import org.jspecify.annotations.NullMarked;
