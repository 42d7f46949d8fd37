/** ORC files, by orc-core, whose Hadoop sees no file system but the streams given to it. */
@NullMarked
package io.rowferry.connectors.file.orc;

import org.jspecify.annotations.NullMarked;
