/** What the schema readers and writers of SQL databases share. */
@NullMarked
package io.rowferry.connectors.sql.schema;

import org.jspecify.annotations.NullMarked;
