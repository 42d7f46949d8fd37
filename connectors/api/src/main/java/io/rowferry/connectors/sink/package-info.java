/** The sink session, and the capabilities that a sink may have. */
@NullMarked
package io.rowferry.connectors.sink;

import org.jspecify.annotations.NullMarked;
