/** Code shared by the columnar formats, Parquet and ORC. */
@NullMarked
package io.rowferry.connectors.file.columnar;

import org.jspecify.annotations.NullMarked;
