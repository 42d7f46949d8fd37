/** Storage on the local file system. */
@NullMarked
package io.rowferry.connectors.file.local;

import org.jspecify.annotations.NullMarked;
