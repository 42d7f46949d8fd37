/** The workers, as Temporal sees them. */
@NullMarked
package io.rowferry.api.fleet;

import org.jspecify.annotations.NullMarked;
