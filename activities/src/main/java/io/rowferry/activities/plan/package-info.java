/** Analysis turns a job into a plan, and refuses a job that cannot work. */
@NullMarked
package io.rowferry.activities.plan;

import org.jspecify.annotations.NullMarked;
