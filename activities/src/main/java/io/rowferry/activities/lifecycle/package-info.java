/**
 * The steps around the copy: starting, holding the snapshot, preparing, auditing and cleaning up.
 */
@NullMarked
package io.rowferry.activities.lifecycle;

import org.jspecify.annotations.NullMarked;
