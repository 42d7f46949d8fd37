/** Analysis: from a job to a plan, refusing whatever cannot work. */
@NullMarked
package io.rowferry.activities.plan;

import org.jspecify.annotations.NullMarked;
