/** How a running stream is doing, and the threads that it runs on. */
@NullMarked
package io.rowferry.cdc.watch;

import org.jspecify.annotations.NullMarked;
