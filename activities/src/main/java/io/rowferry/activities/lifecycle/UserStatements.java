package io.rowferry.activities.lifecycle;

import io.rowferry.activities.ledger.Leases;
import io.rowferry.activities.ledger.Ledger;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.activities.step.StepFailures;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.UserSql;
import java.util.List;

/** Runs the user's SQL before or after a load. */
public final class UserStatements {
  private UserStatements() {}

  /**
   * Each statement commits with its record. Only a statement that commits implicitly can run twice.
   */
  public static void runOnce(
      SinkSession sink, String runId, TablePlan anyTable, String when, List<String> statements) {
    Ledger ledger = new Ledger(sink, runId);
    for (int i = 0; i < statements.size(); i++) {
      String name = when + " " + i;
      String statement = statements.get(i);
      sink.locks().enter(runId, when);
      new Leases(sink, runId).fence(anyTable);
      if (ledger.value(name).isEmpty()) {
        StepFailures.doAt(
            "Statement " + (i + 1) + " of the SQL to run " + when + " the load",
            () -> sink.get(UserSql.class).executeForUser(statement));
        ledger.putValue(name, "done");
      }
      sink.commit();
    }
  }
}
