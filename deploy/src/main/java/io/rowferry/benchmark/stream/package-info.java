/** Measures streams: the bridge, the applier, the lag and the memory. */
@NullMarked
package io.rowferry.benchmark.stream;

import org.jspecify.annotations.NullMarked;
