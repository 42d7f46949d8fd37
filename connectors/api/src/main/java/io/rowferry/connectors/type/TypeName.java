package io.rowferry.connectors.type;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A parsed SQL type name, such as {@code numeric(10, 2)}.
 *
 * @param name the words outside the parentheses, in lower case
 */
public record TypeName(String name, List<Integer> arguments) {
  private static final Pattern ARGUMENTS =
      Pattern.compile("\\(\\s*(-?\\d{1,9})\\s*(?:,\\s*(-?\\d{1,9})\\s*)?\\)");

  public static TypeName parse(String written) {
    Matcher matcher = ARGUMENTS.matcher(written);
    List<Integer> arguments = new ArrayList<>();
    if (matcher.find()) {
      arguments.add(Integer.valueOf(matcher.group(1)));
      if (matcher.group(2) != null) {
        arguments.add(Integer.valueOf(matcher.group(2)));
      }
    }
    return new TypeName(matcher.replaceFirst("").strip().toLowerCase(Locale.ROOT), arguments);
  }

  public int argument(int position, int absent) {
    return position < arguments.size() ? arguments.get(position) : absent;
  }
}
