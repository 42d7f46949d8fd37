/** Opens a snapshot of the source, and lets every read of a run see that one instant. */
@NullMarked
package io.rowferry.activities.snapshot;

import org.jspecify.annotations.NullMarked;
