/**
 * Reads and writes files as tables. A {@link io.rowferry.connectors.file.Storage} is where files
 * are kept, and a {@link io.rowferry.connectors.file.FileFormat} is how they are encoded. Any
 * storage works with any format.
 */
@NullMarked
package io.rowferry.connectors.file;

import org.jspecify.annotations.NullMarked;
