package io.rowferry.connectors.sql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.Ability;
import io.rowferry.connectors.sink.Merging;
import io.rowferry.connectors.sink.SinkSession;
import java.util.EnumSet;
import java.util.Set;

/** Writes to a SQL engine. */
public abstract class SqlSinkSession implements SinkSession {
  protected final SqlConnection link;
  protected final SqlDialect dialect;

  protected SqlSinkSession(SqlConnection link) {
    this.link = link;
    this.dialect = link.dialect();
  }

  public final SqlConnection link() {
    return link;
  }

  /** Puts triggers and foreign keys to work, or out of it again. */
  protected abstract void enforce(boolean enforced);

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
    link.execute(statement);
  }

  @Override
  public void executeForUser(String statement) {
    link.spoil();
    enforcing(() -> link.execute(statement));
  }

  @Override
  public void enforcing(Runnable work) {
    enforce(true);
    try {
      work.run();
    } catch (RuntimeException e) {
      link.spoil();
      throw e;
    }
    enforce(false);
  }

  @Override
  public void undoOnFailure(Runnable work) {
    link.execute("SAVEPOINT rowferry");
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
    link.execute(statement);
  }

  @Override
  public String bulkStatement() {
    return link.bulkStatement();
  }

  @Override
  public void commit() {
    link.commit();
  }

  @Override
  public void rollback() {
    link.rollback();
  }

  @Override
  public void abort() {
    link.abort();
  }

  @Override
  public void close() {
    link.close();
  }

  /** Fails unless the store kept as many rows as it was sent. */
  protected static long allOf(long sent, long kept) {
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
