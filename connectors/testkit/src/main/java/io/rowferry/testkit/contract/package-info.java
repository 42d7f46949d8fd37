/**
 * The test suites that each store inherits. A SQL store implements {@code SqlStoreContract} and
 * extends {@code RepairContract}. Any other store implements {@code RoundTripContract}.
 */
@NullMarked
package io.rowferry.testkit.contract;

import org.jspecify.annotations.NullMarked;
