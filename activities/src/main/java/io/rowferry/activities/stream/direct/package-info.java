/** The direct transport: changes go through memory, and all state is stored in the replica. */
@NullMarked
package io.rowferry.activities.stream.direct;

import org.jspecify.annotations.NullMarked;
