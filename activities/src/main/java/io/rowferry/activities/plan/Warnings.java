package io.rowferry.activities.plan;

import java.util.List;
import java.util.stream.Stream;

/** Keeps a list of warnings short enough for a workflow's history. */
public final class Warnings {
  private static final int MOST = 100;
  private static final int LONGEST = 1000;

  private Warnings() {}

  public static List<String> bounded(List<String> all) {
    Stream<String> first =
        all.stream()
            .limit(MOST)
            .map(text -> text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text);
    return Stream.concat(
            first,
            all.size() > MOST
                ? Stream.of("There are " + (all.size() - MOST) + " more warnings.")
                : Stream.empty())
        .toList();
  }
}
