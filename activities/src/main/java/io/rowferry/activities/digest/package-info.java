/**
 * Hashes of rows that are equal exactly when their values are, whichever store spelt them, and the
 * sums and sorted lists made of those hashes.
 */
@NullMarked
package io.rowferry.activities.digest;

import org.jspecify.annotations.NullMarked;
