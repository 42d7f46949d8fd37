/** The CSV and TSV formats. */
@NullMarked
package io.rowferry.connectors.file.csv;

import org.jspecify.annotations.NullMarked;
