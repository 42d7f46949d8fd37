/** The changes in a store's log, and the capability of reading them. */
@NullMarked
package io.rowferry.connectors.change;

import org.jspecify.annotations.NullMarked;
