/** A stream's life: its check, its first load, its running, and the errands about it. */
@NullMarked
package io.rowferry.cdc.stream;

import org.jspecify.annotations.NullMarked;
