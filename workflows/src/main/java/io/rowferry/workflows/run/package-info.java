/**
 * The steps of a replication and their order, which a workflow and the command line share.
 * Deterministic: no clock, thread or I/O.
 */
@NullMarked
package io.rowferry.workflows.run;

import org.jspecify.annotations.NullMarked;
