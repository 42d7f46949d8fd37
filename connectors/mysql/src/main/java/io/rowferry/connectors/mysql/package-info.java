/** MySQL: streamed results, and LOAD DATA from a stream. */
@NullMarked
package io.rowferry.connectors.mysql;

import org.jspecify.annotations.NullMarked;
