package io.rowferry.workflows.job;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Checks and defaults of single fields. A document may leave out any field. */
public final class FieldChecks {
  private FieldChecks() {}

  public static void required(@Nullable Object value, String field) {
    if (value == null || (value instanceof String text && text.isBlank())) {
      throw new InvalidJobException(field, "is missing");
    }
  }

  /** Returns the URL, or an empty string if it will come from a saved connection. */
  public static String connect(@Nullable String url, @Nullable String connection, String field) {
    if (connection == null) {
      required(url, field);
    }
    return requireNonNullElse(blankToNull(url), "");
  }

  public static void within(@Nullable Number value, long min, long max, String field) {
    if (value != null && (value.longValue() < min || value.longValue() > max)) {
      String bound = value.longValue() < min ? "at least " + min : "at most " + max;
      throw new InvalidJobException(field, "must be " + bound + ", not " + value);
    }
  }

  public static <T> T oneOf(T[] choices, String text, String field) {
    for (T choice : choices) {
      if (choice.toString().equalsIgnoreCase(text)) {
        return choice;
      }
    }
    String known = Arrays.stream(choices).map(Object::toString).collect(joining(", "));
    throw new InvalidJobException(field, "'" + text + "' is not one of " + known);
  }

  /**
   * Refuses a blank filter. An unset shell variable must not let a job delete from the whole table.
   */
  public static void sinkFilter(@Nullable String filter, String field) {
    if (filter != null && filter.isBlank()) {
      throw new InvalidJobException(field, "is empty; leave it out, or write 1=1 for every row");
    }
  }

  public static @Nullable String blankToNull(@Nullable String text) {
    return text == null || text.isBlank() ? null : text;
  }

  public static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : List.copyOf(list);
  }

  public static Map<String, String> orEmpty(@Nullable Map<String, String> map) {
    return map == null ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(map));
  }
}
