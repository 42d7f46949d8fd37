package io.rowferry.api.schedule;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.rowferry.workflows.job.InvalidJobException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What a schedule does when it fires while its previous run is still running. */
public enum Overlap {
  SKIP,
  BUFFER_ONE,
  BUFFER_ALL,
  CANCEL_OTHER,
  TERMINATE_OTHER,
  ALLOW_ALL;

  @JsonCreator
  static Overlap parse(String text) {
    return Stream.of(values())
        .filter(overlap -> overlap.toString().equalsIgnoreCase(text.replace('_', '-')))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidJobException("schedule.overlap", "must be one of " + List.of(values())));
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
