/** Records that are posted to the API, transformed, and stored by a worker. */
@NullMarked
package io.rowferry.workflows.etl;

import org.jspecify.annotations.NullMarked;
