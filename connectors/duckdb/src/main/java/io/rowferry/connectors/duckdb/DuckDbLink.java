package io.rowferry.connectors.duckdb;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.StoreException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * One session's connection and transaction. It connects again on demand, so that its {@link
 * DuckDbFile} can be closed between transactions. Outside a transaction, each query sees all that
 * is committed.
 *
 * <p>It begins and ends transactions itself. The driver begins none for an appender, loses track
 * after a failed commit, and reports success for the commit of a transaction that has failed.
 */
final class DuckDbLink implements InvocationHandler {

  private final DuckDbFile file;
  private final DuckDbSettings settings;
  private final boolean writes;
  private final boolean creates;
  private @Nullable Connection connection;
  private volatile @Nullable Statement statement;
  private volatile boolean inTransaction;
  private volatile boolean aborted;
  private @Nullable StoreException lastFailure;
  private boolean blank;
  private boolean locked;
  private boolean keepsLock;
  private boolean shared;
  private boolean checkpoints;
  private Runnable afterTransaction = () -> {};

  DuckDbLink(DuckDbFile file, DuckDbSettings settings, boolean writes, boolean creates) {
    this.file = file;
    this.settings = settings;
    this.writes = writes;
    this.creates = creates;
  }

  /** Connects at once, so that a file that cannot be opened is reported as such. */
  Connection open() throws SQLException {
    synchronized (file) {
      connected();
    }
    return (Connection)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {Connection.class}, this);
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    switch (method.getName()) {
      case "setAutoCommit", "abort" -> {}
      case "commit" -> commit();
      case "rollback" -> rollback();
      case "close" -> close();
      default -> {
        checkNotAborted();
        synchronized (file) {
          try {
            Object result = method.invoke(connected(), arguments);
            if (result instanceof Statement created) {
              statement = created;
            }
            return result;
          } catch (InvocationTargetException e) {
            throw requireNonNull(e.getCause());
          }
        }
      }
    }
    return null;
  }

  /** Begins a transaction that reads one instant, unless one is open. Returns whether it did. */
  boolean begin() throws SQLException {
    if (inTransaction) {
      return false;
    }
    synchronized (file) {
      connected();
      inTransaction = true;
    }
    lastFailure = null;
    execute("BEGIN");
    return true;
  }

  /** Begins a transaction as the only session in a step of a run. */
  void enter(String runId, String step) throws SQLException {
    rollback();
    file.locks().enter(this, runId, step, settings.lockTimeout());
    try {
      lock();
    } catch (SQLException | RuntimeException e) {
      rollback();
      throw e;
    }
  }

  /** Takes the write lock until the transaction ends. */
  void beginWrite() throws SQLException {
    lock();
    keepsLock = true;
  }

  /** Waits for the write lock. The transaction begins after that, so it sees all earlier writes. */
  void lock() throws SQLException {
    checkNotAborted();
    if (locked) {
      return;
    }
    file.locks().lockWriting(this);
    locked = true;
    try {
      begin();
      if (blank) {
        throw StoreException.retryable("The file " + settings.path() + " does not exist.");
      }
    } catch (SQLException | RuntimeException e) {
      rollback();
      throw e;
    }
  }

  /**
   * Gives up the write lock until the next statement or the commit, if the transaction has neither
   * run a statement nor locked a record. Appends to a table without keys never conflict.
   */
  void shareWhileAppending() {
    if (!keepsLock && !file.needsPause()) {
      shared = true;
      unlock();
    }
  }

  /** Whether others may have committed since the transaction began, although it writes. */
  boolean hasShared() {
    return shared;
  }

  void afterEachTransaction(Runnable action) {
    afterTransaction = action;
  }

  /** Call it inside a transaction, which keeps the file open. */
  DuckDbMemory memory() {
    return file.memory();
  }

  /** Throws if a statement has failed in a way that ends the transaction. */
  void checkTransaction() throws SQLException {
    checkNotAborted();
    if (inTransaction) {
      execute("SELECT 1");
    }
  }

  void commit() throws SQLException {
    if (!inTransaction) {
      return;
    }
    try {
      if (shared) {
        lock();
      }
      checkTransaction();
      file.checkNotReplaced();
      execute("COMMIT");
    } catch (SQLException | RuntimeException e) {
      rollback();
      throw e;
    }
    try {
      if (checkpoints) {
        execute("CHECKPOINT");
      }
    } catch (SQLException busy) {
      // Another session is appending. The commit stands, and a later checkpoint takes it in.
    }
    endTransaction();
  }

  /** Keeps an ALTER TABLE from staying in the log, where {@link DuckDbRecovery} may be needed. */
  void checkpointAfterCommit() {
    checkpoints = true;
  }

  void rollback() {
    try {
      if (inTransaction) {
        execute("ROLLBACK");
      }
    } catch (SQLException ended) {
      // Closing the connection ends whatever is left of the transaction.
      disconnect();
    }
    endTransaction();
  }

  /** Leaves the connection to its own thread, because an appender writes straight to its memory. */
  void abort() {
    aborted = true;
    Statement running = statement;
    try {
      if (running != null) {
        running.cancel();
      }
    } catch (SQLException finished) {
      // The session's next call fails instead.
    }
  }

  void failed(StoreException failure) {
    lastFailure = failure;
  }

  /** The latest error since the transaction began. */
  @Nullable StoreException lastFailure() {
    return lastFailure;
  }

  DuckDbFile file() {
    return file;
  }

  boolean writes() {
    return writes;
  }

  void checkNotAborted() {
    if (aborted) {
      throw StoreException.retryable("The session was cancelled.");
    }
  }

  boolean isIdle() {
    Statement last = statement;
    try {
      return !inTransaction && (last == null || last.isClosed());
    } catch (SQLException e) {
      return false;
    }
  }

  void disconnect() {
    synchronized (file) {
      try {
        if (connection != null) {
          connection.close();
        }
      } catch (SQLException lost) {
        // Nothing that is uncommitted survives.
      }
      connection = null;
      statement = null;
      file.disconnected(this);
    }
  }

  private void close() {
    disconnect();
    endTransaction();
  }

  private void endTransaction() {
    inTransaction = false;
    keepsLock = false;
    shared = false;
    checkpoints = false;
    afterTransaction.run();
    file.locks().leave(this);
    file.handOverIfWanted();
    unlock();
  }

  private void unlock() {
    if (locked) {
      locked = false;
      file.locks().unlockWriting();
    }
  }

  private Connection connected() throws SQLException {
    if (blank && !inTransaction && Files.exists(settings.path())) {
      disconnect();
    }
    if (connection == null) {
      blank = writes && !creates && !Files.exists(settings.path());
      connection =
          blank ? DuckDbFile.driverConnection("", false) : file.connect(this, settings, writes);
    }
    file.markUsed();
    return connection;
  }

  private void execute(String sql) throws SQLException {
    try (Statement own = requireNonNull(connection).createStatement()) {
      own.execute(sql);
    }
  }
}
