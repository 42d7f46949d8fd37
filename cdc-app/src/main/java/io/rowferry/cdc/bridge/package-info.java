/** From a source's log into Kafka, exactly once. */
@NullMarked
package io.rowferry.cdc.bridge;

import org.jspecify.annotations.NullMarked;
