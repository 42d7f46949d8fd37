/** What runs have done: read from Temporal, and kept in the store beyond its retention. */
@NullMarked
package io.rowferry.api.history;

import org.jspecify.annotations.NullMarked;
