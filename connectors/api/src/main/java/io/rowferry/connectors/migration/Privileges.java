package io.rowferry.connectors.migration;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Set;

/**
 * Checks the account's privileges for a migration, without using them. A source session checks what
 * reading needs, and a sink session what creating and loading need.
 */
public interface Privileges extends Capability {

  /**
   * Lists what the account lacks.
   *
   * @param tables the migration's tables at this end
   * @param kinds the kinds of the objects that it creates, as in {@link PlannedObject#kind}
   */
  List<Missing> missing(List<TableName> tables, Set<String> kinds);

  /**
   * A privilege that the account lacks.
   *
   * @param problem a sentence
   * @param grant the statement that gives the privilege
   * @param blocked the tables whose rows cannot be copied without it
   * @param forSnapshot whether the tables cannot be read as of one instant without it
   */
  record Missing(String problem, String grant, List<TableName> blocked, boolean forSnapshot) {
    public Missing(String problem, String grant, List<TableName> blocked) {
      this(problem, grant, blocked, false);
    }

    public Missing neededForSnapshot() {
      return new Missing(problem, grant, blocked, true);
    }
  }
}
