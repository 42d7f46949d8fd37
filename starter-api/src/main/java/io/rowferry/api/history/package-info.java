/** The history of runs. It is read from Temporal, and kept in the store after Temporal drops it. */
@NullMarked
package io.rowferry.api.history;

import org.jspecify.annotations.NullMarked;
