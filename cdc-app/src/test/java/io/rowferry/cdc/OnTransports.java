package io.rowferry.cdc;

import io.rowferry.workflows.stream.TransportType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test once for each of these transports, which its {@link StreamFixture}s then use. With
 * {@code -Drowferry.long=true} it runs on every transport. A method's annotation replaces its
 * class's. Without one, a fixture uses Kafka.
 */
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(TransportRepeater.class)
@interface OnTransports {
  TransportType[] value();

  /** Whether the test has no meaning on another transport. */
  boolean only() default false;
}
