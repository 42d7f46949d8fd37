/** The source session, and the capabilities that a source may have. */
@NullMarked
package io.rowferry.connectors.source;

import org.jspecify.annotations.NullMarked;
