/** How a store describes its tables. */
@NullMarked
package io.rowferry.connectors.table;

import org.jspecify.annotations.NullMarked;
