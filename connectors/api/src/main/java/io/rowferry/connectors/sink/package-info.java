/** What a store does as a sink. */
@NullMarked
package io.rowferry.connectors.sink;

import org.jspecify.annotations.NullMarked;
