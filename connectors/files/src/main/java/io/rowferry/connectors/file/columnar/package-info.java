/** What the formats share that keep binary values by column, in groups of rows. */
@NullMarked
package io.rowferry.connectors.file.columnar;

import org.jspecify.annotations.NullMarked;
