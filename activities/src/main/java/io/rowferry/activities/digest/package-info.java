/**
 * Row hashes that depend only on values and not on a store's formats, and their sums and sorting.
 */
@NullMarked
package io.rowferry.activities.digest;

import org.jspecify.annotations.NullMarked;
