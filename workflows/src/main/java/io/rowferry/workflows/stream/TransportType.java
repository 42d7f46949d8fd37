package io.rowferry.workflows.stream;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.rowferry.workflows.job.FieldChecks;
import java.util.Locale;

/** How a stream's changes travel from the log reader to the applier. */
public enum TransportType {
  /** Through Kafka, where other consumers can read them too. */
  KAFKA,
  /** In memory, with no broker. The stream's state is stored in the replica. */
  DIRECT;

  @JsonCreator
  public static TransportType parse(String text) {
    return FieldChecks.oneOf(values(), text, "transport");
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
