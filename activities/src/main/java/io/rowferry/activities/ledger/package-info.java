/**
 * The records that a run keeps in the sink: its plan, its leases, and each step that it has
 * finished.
 */
@NullMarked
package io.rowferry.activities.ledger;

import org.jspecify.annotations.NullMarked;
