/** Opens a snapshot of the source, so that every read of a run sees one instant. */
@NullMarked
package io.rowferry.activities.snapshot;

import org.jspecify.annotations.NullMarked;
