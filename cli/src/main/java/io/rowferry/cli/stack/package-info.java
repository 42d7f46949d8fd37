/** Temporal, the API and workers as child processes on this machine. */
@NullMarked
package io.rowferry.cli.stack;

import org.jspecify.annotations.NullMarked;
