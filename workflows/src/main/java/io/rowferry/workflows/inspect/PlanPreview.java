package io.rowferry.workflows.inspect;

import io.rowferry.workflows.run.Warnings;
import java.util.ArrayList;
import java.util.List;

/**
 * A plan, shortened to fit in a workflow's result.
 *
 * @param tables only the largest tables; the totals cover all of them
 */
public record PlanPreview(
    int tableCount,
    long estimatedRows,
    long chunks,
    int window,
    boolean oneSnapshot,
    List<String> warnings,
    List<PlanReport.TableReport> tables) {

  private static final int MAX_CHARACTERS = 200_000;

  public static PlanPreview of(PlanReport plan) {
    List<PlanReport.TableReport> listed = new ArrayList<>();
    long characters = 0;
    for (PlanReport.TableReport table : plan.tables()) {
      characters += table.toString().length();
      if (characters > MAX_CHARACTERS && !listed.isEmpty()) {
        break;
      }
      listed.add(table);
    }
    return new PlanPreview(
        plan.tables().size(),
        plan.tables().stream().mapToLong(PlanReport.TableReport::estimatedRows).sum(),
        plan.tables().stream().mapToLong(PlanReport.TableReport::chunks).sum(),
        plan.window(),
        plan.oneSnapshot(),
        Warnings.bounded(plan.warnings()),
        listed);
  }
}
