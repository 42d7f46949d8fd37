package io.rowferry.connectors.sql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.SinkSession;
import java.util.EnumSet;
import java.util.Set;

/** Base class for sessions that write to a SQL database. */
public abstract class SqlSinkSession implements SinkSession {
  protected final SqlConnection connection;
  protected final SqlDialect dialect;

  protected SqlSinkSession(SqlConnection connection) {
    this.connection = connection;
    this.dialect = connection.dialect();
  }

  public final SqlConnection connection() {
    return connection;
  }

  /** Switches triggers and foreign key checks on or off for this session. */
  protected abstract void setEnforcement(boolean enforced);

  @Override
  public Set<Ability> abilities() {
    return EnumSet.allOf(Ability.class);
  }

  @Override
  public abstract SqlStaging staging();

  @Override
  public Merging merging() {
    return staging();
  }

  @Override
  public void execute(String statement) {
    connection.execute(statement);
  }

  @Override
  public void executeForUser(String statement) {
    connection.discardOnClose();
    enforcing(() -> connection.execute(statement));
  }

  @Override
  public void enforcing(Runnable work) {
    setEnforcement(true);
    try {
      work.run();
    } catch (RuntimeException e) {
      connection.discardOnClose();
      throw e;
    }
    setEnforcement(false);
  }

  @Override
  public void undoOnFailure(Runnable work) {
    connection.execute("SAVEPOINT rowferry");
    try {
      work.run();
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.TRANSIENT) {
        endSavepoint("ROLLBACK TO SAVEPOINT rowferry");
        endSavepoint("RELEASE SAVEPOINT rowferry");
      }
      throw e;
    }
    endSavepoint("RELEASE SAVEPOINT rowferry");
  }

  protected void endSavepoint(String statement) {
    connection.execute(statement);
  }

  @Override
  public String bulkStatement() {
    return connection.bulkStatement();
  }

  @Override
  public void commit() {
    connection.commit();
  }

  @Override
  public void rollback() {
    connection.rollback();
  }

  @Override
  public void abort() {
    connection.abort();
  }

  @Override
  public void close() {
    connection.close();
  }

  /** Fails unless the sink stored as many rows as were sent to it. */
  protected static long requireAllRows(long sent, long kept) {
    if (kept != sent) {
      throw StoreException.badRow(
          "The sink kept "
              + kept
              + " of "
              + sent
              + " rows; a trigger, a rule or a repeated key discarded the rest.",
          null);
    }
    return kept;
  }
}
