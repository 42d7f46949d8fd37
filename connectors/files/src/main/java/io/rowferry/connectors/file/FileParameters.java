package io.rowferry.connectors.file;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A job's connection parameters. Names are case-insensitive, and an empty value counts as not set.
 */
public final class FileParameters {
  private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  public FileParameters(Map<String, String> given) {
    values.putAll(given);
  }

  public Optional<String> text(String name) {
    return Optional.ofNullable(values.get(name)).filter(value -> !value.isEmpty());
  }

  /** For a parameter whose empty value has a meaning. */
  public Optional<String> textOrEmpty(String name) {
    return Optional.ofNullable(values.get(name));
  }

  public Optional<Boolean> flag(String name) {
    return choice(name, List.of(true, false));
  }

  /** Returns the choice that the parameter names, ignoring case. */
  public <T> Optional<T> choice(String name, List<T> choices) {
    return text(name)
        .map(
            value ->
                choices.stream()
                    .filter(choice -> choice.toString().equalsIgnoreCase(value.strip()))
                    .findFirst()
                    .orElseThrow(
                        () ->
                            invalid(
                                name,
                                choices.stream()
                                    .map(Object::toString)
                                    .collect(joining(", ", "one of ", "")))));
  }

  public StoreException invalid(String name, String wanted) {
    return StoreException.permanent(
        "The parameter " + name + " is '" + values.get(name) + "', and must be " + wanted + ".");
  }
}
