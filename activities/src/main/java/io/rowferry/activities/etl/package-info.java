/** Transforms posted records and stores them in processed_data. */
@NullMarked
package io.rowferry.activities.etl;

import org.jspecify.annotations.NullMarked;
