/**
 * What a run keeps in the sink: its plan, its leases, and a record of each thing that it has done.
 */
@NullMarked
package io.rowferry.activities.ledger;

import org.jspecify.annotations.NullMarked;
