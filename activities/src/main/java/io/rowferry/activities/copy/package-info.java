/** Copies one chunk, exactly once. */
@NullMarked
package io.rowferry.activities.copy;

import org.jspecify.annotations.NullMarked;
