package io.rowferry.connectors.oracle;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.h2.api.Trigger;

/** A trigger that adds each new row's first cell to a table. */
public final class StandInTrigger implements Trigger {
  private String log;

  /** The trigger is named for the table that it writes. */
  @Override
  public void init(
      Connection connection,
      String schema,
      String trigger,
      String table,
      boolean before,
      int type) {
    log = trigger;
  }

  @Override
  public void fire(Connection connection, Object[] oldRow, Object[] newRow) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO " + log + " VALUES (?)")) {
      insert.setObject(1, newRow[0]);
      insert.execute();
    }
  }
}
