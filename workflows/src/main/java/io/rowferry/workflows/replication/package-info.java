/**
 * A replication as Temporal workflows, and what workers and clients must know of them. A change to
 * the order of their commands needs {@code Workflow.getVersion}.
 */
@NullMarked
package io.rowferry.workflows.replication;

import org.jspecify.annotations.NullMarked;
