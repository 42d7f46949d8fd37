/** From the ordered topic into a replica's tables, with the position in the same transaction. */
@NullMarked
package io.rowferry.cdc.replica;

import org.jspecify.annotations.NullMarked;
