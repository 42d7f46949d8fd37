package io.rowferry.connectors.change;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Makes a database refuse writes to some tables, whichever account or session makes them. It is a
 * capability of a sink session. A fence is installed while writes go on, and has no effect until it
 * is raised. Each method that changes the fence commits, and is safe to repeat.
 */
public interface WriteFence extends Capability {
  /** The connection parameter whose value names the fence that the connection's writes pass. */
  String PASS = "rowferry.fence";

  /** How the name of each trigger, table and schema of a fence begins. */
  String PREFIX = "rowferry_fence";

  /**
   * One fence.
   *
   * @param name the same name in another database is another fence
   * @param tables at least one; those that no longer exist are ignored
   */
  record Scope(String name, List<TableName> tables) {
    /** Names the fence's objects. It needs no quotes. */
    public String objectName() {
      return PREFIX + "_" + ShortDigest.of(name).substring(0, 12);
    }
  }

  static StoreException raisedByAnother() {
    return StoreException.permanent("Another cutover has raised the fence.");
  }

  /** Reports what would keep the fence from being installed, or from stopping every writer. */
  void check(Scope fence, CheckFindings findings);

  /**
   * Installs what is missing, one table at a time, so that writers wait only briefly. Returns the
   * tables that were too busy.
   */
  List<TableName> install(Scope fence);

  /**
   * Raises the fence, and waits for the transactions that have written to its tables. It ends none
   * of them. Fails if another holder has raised it.
   *
   * @param holder identifies the caller
   * @return false if such a transaction was still open at the limit. The fence may then be raised
   */
  boolean raise(Scope fence, String holder, Duration limit);

  /** Who has raised the fence. Empty if writes pass. */
  Optional<String> holder(Scope fence);

  /**
   * A text that stays equal for as long as the raised fence can have let no write through. Empty if
   * the fence is not raised.
   *
   * @param ownAlters what {@link #countAlters} has returned since the text that this one is
   *     compared with
   */
  Optional<String> state(Scope fence, long ownAlters);

  /** Runs work of this session, and returns how many of its statements would change the state. */
  default long countAlters(Runnable work) {
    work.run();
    return 0;
  }

  /**
   * Makes DDL on the tables wait until the session is closed, since no trigger can refuse it. Reads
   * and writes go on. It needs no installed fence, and it fails if a table is missing.
   *
   * @return a check that throws if the session has been lost, and its locks with it
   */
  Runnable holdOffDdl(Scope fence);

  /** Finds a table on which a new trigger would have to wait for a reader, as far as is visible. */
  default List<TableName> blockedByReaders(Scope fence) {
    return List.of();
  }

  /** Lets writes pass again, if this holder has raised the fence. It waits for no reader. */
  void lift(Scope fence, String holder);

  /** Drops the fence, raised or not. Returns the tables that were too busy, and still have it. */
  List<TableName> remove(Scope fence);

  /** The statements with which a user can lift the fence without Rowferry. */
  List<String> liftStatements(Scope fence);

  /** How to keep a user's trigger from acting on the writes that pass a fence. */
  String triggerAdvice();

  /** Describes the open transactions that may have written to the tables, as far as is visible. */
  List<String> openWriters(Scope fence);
}
