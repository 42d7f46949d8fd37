/**
 * The ledger's storage for stores with no transactions: a row of numbered entries, each a whole
 * commit, of which only one can take each number.
 */
@NullMarked
package io.rowferry.connectors.journal;

import org.jspecify.annotations.NullMarked;
