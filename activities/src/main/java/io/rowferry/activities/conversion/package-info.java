/** Converts a schema for another engine: names, types, defaults, constraints and indexes. */
@NullMarked
package io.rowferry.activities.conversion;

import org.jspecify.annotations.NullMarked;
