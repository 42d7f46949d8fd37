/** Moves the copied rows into the sink tables, and builds the deferred indexes and constraints. */
@NullMarked
package io.rowferry.activities.publish;

import org.jspecify.annotations.NullMarked;
