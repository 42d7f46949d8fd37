/** The formats in which rows pass from a reader to a writer. */
@NullMarked
package io.rowferry.connectors.batch;

import org.jspecify.annotations.NullMarked;
