package io.rowferry.connectors.change;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What a check has found so far. */
public final class CheckFindings {
  private final Set<Finding> problems = new LinkedHashSet<>();
  private final Set<Finding> warnings = new LinkedHashSet<>();

  /** A problem, with the statement or the step that fixes it. The fix may be empty. */
  public record Finding(String problem, String fix) {
    @Override
    public String toString() {
      return fix.isEmpty() ? problem : problem + " Fix: " + fix;
    }
  }

  public void problem(String problem, String fix) {
    problems.add(new Finding(problem, fix));
  }

  public void unless(boolean holds, String problem, String fix) {
    if (!holds) {
      problem(problem, fix);
    }
  }

  public void warning(String problem, String fix) {
    warnings.add(new Finding(problem, fix));
  }

  public List<Finding> problems() {
    return List.copyOf(problems);
  }

  public List<Finding> warnings() {
    return List.copyOf(warnings);
  }

  public void throwIfAny() {
    if (!problems.isEmpty()) {
      throw StoreException.permanent(
          problems.stream().limit(10).map(Object::toString).collect(joining(" ")));
    }
  }
}
