package io.rowferry.workflows.job;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A type for the sink's columns, in place of the one that Rowferry would choose. It is written
 * {@code type:PATTERN=TYPE} or {@code column:PATTERN=TYPE}.
 *
 * @param byColumn whether the pattern matches columns' names, rather than their source types
 * @param pattern ignores letter case; an asterisk stands for any characters
 * @param type in the sink's SQL
 */
public record TypeOverride(boolean byColumn, String pattern, String type) {

  private static final String FIELD = "typeOverrides";
  private static final Pattern FORM = Pattern.compile("(?is)\\s*(type|column):(.+)=([^=]+)");

  /** Words, with at most one list of numbers. The sink checks that they name a type. */
  private static final Pattern TYPE =
      Pattern.compile("[A-Za-z_][\\w. ]*+(\\( ?\\d{1,9} ?(, ?\\d{1,9} ?)?\\)[A-Za-z ]*+)?(\\[])?");

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static TypeOverride parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches() || parts.group(2).isBlank()) {
      throw new InvalidJobException(
          FIELD,
          "'"
              + text
              + "' is not type:PATTERN=TYPE or column:PATTERN=TYPE, as in type:datetime=timestamptz");
    }
    String type = parts.group(3).strip();
    if (!TYPE.matcher(type).matches()) {
      throw new InvalidJobException(
          FIELD, "'" + type + "' is not the name of a type, such as text or numeric(12,2)");
    }
    return new TypeOverride(
        parts.group(1).equalsIgnoreCase("column"), parts.group(2).strip(), type);
  }

  public boolean matches(String name) {
    String regex = Stream.of(pattern.split("\\*", -1)).map(Pattern::quote).collect(joining(".*"));
    return name.matches("(?isu)" + regex);
  }

  @JsonValue
  @Override
  public String toString() {
    return (byColumn ? "column:" : "type:") + pattern + "=" + type;
  }
}
