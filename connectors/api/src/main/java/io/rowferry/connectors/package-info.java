/**
 * What every store has in common. A store is one package below this one, and one line in the {@link
 * io.rowferry.connectors.Connector} service file.
 */
@NullMarked
package io.rowferry.connectors;

import org.jspecify.annotations.NullMarked;
