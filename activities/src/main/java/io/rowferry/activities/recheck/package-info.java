/** Brings a run's finished chunks up to a new snapshot by rewriting only what differs. */
@NullMarked
package io.rowferry.activities.recheck;

import org.jspecify.annotations.NullMarked;
