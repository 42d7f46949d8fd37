/**
 * Ledger storage for stores without transactions. Each commit is one numbered entry, and only one
 * writer can take each number.
 */
@NullMarked
package io.rowferry.connectors.journal;

import org.jspecify.annotations.NullMarked;
