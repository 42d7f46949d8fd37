/** Compares a job's two ends, through the connectors' reading API alone. */
@NullMarked
package io.rowferry.activities.verify;

import org.jspecify.annotations.NullMarked;
