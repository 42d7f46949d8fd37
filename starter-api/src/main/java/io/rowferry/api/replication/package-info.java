/** Starts, cancels and retries runs and verifications. */
@NullMarked
package io.rowferry.api.replication;

import org.jspecify.annotations.NullMarked;
