/**
 * The Temporal workflows of a replication, and the types that workers and clients share. A change
 * to the order of their commands needs {@code Workflow.getVersion}.
 */
@NullMarked
package io.rowferry.workflows.replication;

import org.jspecify.annotations.NullMarked;
