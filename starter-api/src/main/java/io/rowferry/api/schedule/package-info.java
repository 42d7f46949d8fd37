/** Cron expressions, and the Temporal Schedules that they become. */
@NullMarked
package io.rowferry.api.schedule;

import org.jspecify.annotations.NullMarked;
