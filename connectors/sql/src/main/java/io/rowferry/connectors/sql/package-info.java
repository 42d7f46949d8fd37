/** What all SQL stores share. A store's package holds only its differences. */
@NullMarked
package io.rowferry.connectors.sql;

import org.jspecify.annotations.NullMarked;
