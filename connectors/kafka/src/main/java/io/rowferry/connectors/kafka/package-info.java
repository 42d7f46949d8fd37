/** Kafka as a sink: a JSON message for each row. */
@NullMarked
package io.rowferry.connectors.kafka;

import org.jspecify.annotations.NullMarked;
