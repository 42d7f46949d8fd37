/** The steps around the copy: a run is admitted, held, prepared, audited, and wound up. */
@NullMarked
package io.rowferry.activities.lifecycle;

import org.jspecify.annotations.NullMarked;
