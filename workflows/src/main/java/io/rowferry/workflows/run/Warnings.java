package io.rowferry.workflows.run;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Orders a list of warnings by {@link Severity}, and keeps it short enough for a history. */
public final class Warnings {
  private static final int MAX_COUNT = 100;
  private static final int MAX_LENGTH = 1000;
  private static final Pattern OMITTED = Pattern.compile("There are (\\d{1,9}) more warnings\\.");

  private Warnings() {}

  /** Most serious first. Warnings of one severity keep their order. */
  public static List<String> sorted(Collection<String> all) {
    return all.stream().sorted(Comparator.comparing(Severity::of)).toList();
  }

  /** Sorts, and drops the least serious. The last line counts them, with any dropped earlier. */
  public static List<String> bounded(Collection<String> all) {
    List<String> kept = new ArrayList<>();
    long omitted = 0;
    for (String warning : sorted(all)) {
      Matcher earlier = OMITTED.matcher(Severity.textOf(warning));
      if (earlier.matches()) {
        omitted += Long.parseLong(earlier.group(1));
      } else if (kept.size() == MAX_COUNT) {
        omitted++;
      } else {
        kept.add(
            warning.length() > MAX_LENGTH ? warning.substring(0, MAX_LENGTH) + "..." : warning);
      }
    }
    if (omitted > 0) {
      kept.add(Severity.NOTE.warning("There are " + omitted + " more warnings."));
    }
    return List.copyOf(kept);
  }
}
