/** A stream's topics, and the state that it keeps in one of them. */
@NullMarked
package io.rowferry.cdc.kafka;

import org.jspecify.annotations.NullMarked;
