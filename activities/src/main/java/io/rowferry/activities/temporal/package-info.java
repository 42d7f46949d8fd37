/** The steps as Temporal activities: heartbeats, cancellation and failures. */
@NullMarked
package io.rowferry.activities.temporal;

import org.jspecify.annotations.NullMarked;
