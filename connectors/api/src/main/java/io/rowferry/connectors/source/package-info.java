/** What a store does as a source. */
@NullMarked
package io.rowferry.connectors.source;

import org.jspecify.annotations.NullMarked;
