/**
 * The ORC format, built on orc-core. Its Hadoop classes see only the streams given to them, never a
 * file system.
 */
@NullMarked
package io.rowferry.connectors.file.orc;

import org.jspecify.annotations.NullMarked;
