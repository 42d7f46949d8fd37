package io.rowferry.cdc.log;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.workflows.stream.StreamCheck;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What a check has found so far. */
public final class CheckFindings {
  private final Set<StreamCheck.Finding> problems = new LinkedHashSet<>();
  private final Set<StreamCheck.Finding> warnings = new LinkedHashSet<>();

  public void problem(String problem, String fix) {
    problems.add(new StreamCheck.Finding(problem, fix));
  }

  public void unless(boolean holds, String problem, String fix) {
    if (!holds) {
      problem(problem, fix);
    }
  }

  public void warning(String problem, String fix) {
    warnings.add(new StreamCheck.Finding(problem, fix));
  }

  public List<StreamCheck.Finding> problems() {
    return List.copyOf(problems);
  }

  public List<StreamCheck.Finding> warnings() {
    return List.copyOf(warnings);
  }

  public void throwIfAny() {
    if (!problems.isEmpty()) {
      throw StoreException.permanent(
          problems.stream().limit(10).map(Object::toString).collect(joining(" ")));
    }
  }
}
