package io.rowferry.workflows.stream;

import java.util.List;

/**
 * The result of checking a stream.
 *
 * @param tables the first 500 of those that it would capture
 */
public record StreamCheck(
    int tableCount, List<String> tables, List<Finding> problems, List<Finding> warnings) {
  /**
   * Something that is wrong.
   *
   * @param fix the statement, or the step, that fixes it
   */
  public record Finding(String problem, String fix) {
    @Override
    public String toString() {
      return fix.isEmpty() ? problem : problem + " Fix: " + fix;
    }
  }
}
