/** What the log readers of SQL engines share. */
@NullMarked
package io.rowferry.connectors.sql.log;

import org.jspecify.annotations.NullMarked;
