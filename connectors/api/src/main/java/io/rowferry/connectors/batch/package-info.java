/** The rows between a reader and a writer. */
@NullMarked
package io.rowferry.connectors.batch;

import org.jspecify.annotations.NullMarked;
