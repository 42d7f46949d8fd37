/**
 * Files as tables. A {@link io.rowferry.connectors.file.Storage} says where files lie and a {@link
 * io.rowferry.connectors.file.FileFormat} what is in them; any of the one works with any of the
 * other.
 */
@NullMarked
package io.rowferry.connectors.file;

import org.jspecify.annotations.NullMarked;
