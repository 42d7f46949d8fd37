/** Finds a job's tables and matches source columns with sink columns, for copying and verifying. */
@NullMarked
package io.rowferry.activities.match;

import org.jspecify.annotations.NullMarked;
