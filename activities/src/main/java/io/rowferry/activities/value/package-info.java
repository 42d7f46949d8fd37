/**
 * Transforms each cell and converts it to the sink's type. A conversion is exact, or it refuses the
 * value.
 */
@NullMarked
package io.rowferry.activities.value;

import org.jspecify.annotations.NullMarked;
