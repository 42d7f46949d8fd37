/** The steps of a migration: planning, creating the schema, and reporting. */
@NullMarked
package io.rowferry.activities.migration;

import org.jspecify.annotations.NullMarked;
