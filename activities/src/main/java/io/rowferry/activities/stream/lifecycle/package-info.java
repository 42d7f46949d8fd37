/** Checks, starts, loads, runs and deletes a stream. */
@NullMarked
package io.rowferry.activities.stream.lifecycle;

import org.jspecify.annotations.NullMarked;
