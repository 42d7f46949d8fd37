/** Starting, following, cancelling and retrying replications. */
@NullMarked
package io.rowferry.api.replication;

import org.jspecify.annotations.NullMarked;
