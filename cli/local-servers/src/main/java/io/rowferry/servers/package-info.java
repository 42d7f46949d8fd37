/** Real servers on loopback, for {@code rowferry up}, tests and benchmarks: one class a server. */
@NullMarked
package io.rowferry.servers;

import org.jspecify.annotations.NullMarked;
