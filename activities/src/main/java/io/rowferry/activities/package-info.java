/** The work of a job, step by step. Start at {@link io.rowferry.activities.ReplicationEngine}. */
@NullMarked
package io.rowferry.activities;

import org.jspecify.annotations.NullMarked;
