/** Delimited text. */
@NullMarked
package io.rowferry.connectors.file.csv;

import org.jspecify.annotations.NullMarked;
