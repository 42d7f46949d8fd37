/** Rewrites the rows that a comparison finds to differ. */
@NullMarked
package io.rowferry.activities.repair;

import org.jspecify.annotations.NullMarked;
