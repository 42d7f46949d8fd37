/** The Kafka sink, which sends one JSON message for each row. */
@NullMarked
package io.rowferry.connectors.kafka;

import org.jspecify.annotations.NullMarked;
