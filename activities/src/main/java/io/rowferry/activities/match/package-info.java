/**
 * Which tables a job means, and which source column goes to which sink column. Copying and
 * verifying share it.
 */
@NullMarked
package io.rowferry.activities.match;

import org.jspecify.annotations.NullMarked;
