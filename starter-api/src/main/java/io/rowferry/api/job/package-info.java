/** Saved jobs, and keeping their schedules in step with the store. */
@NullMarked
package io.rowferry.api.job;

import org.jspecify.annotations.NullMarked;
