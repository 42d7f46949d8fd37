package io.rowferry.connectors.duckdb;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlDialect;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * This process's hold on one database file. DuckDB lets only one process open a file for writing,
 * so the file is closed whenever it is unused. A process that waits for it keeps touching a marker
 * beside it. The holder then closes the file between two transactions, and waits in turn.
 */
final class DuckDbFile {
  private static final Map<Path, DuckDbFile> FILES = new ConcurrentHashMap<>();
  private static final long POLL_MILLIS = 25;

  /** Opening the file again costs time, so it stays open this long without use. */
  private static final long LINGER_MILLIS = 2000;

  /** A process keeps a contended file this long, so that each gets some work done. */
  private static final long TURN_MILLIS = 500;

  /** An older marker was left by a process that has given up or died. */
  private static final long MARKER_MILLIS = 1000;

  /** DuckDB moves its log into the file at about this size, but only while one session writes. */
  private static final long CHECKPOINT_BYTES = 16 << 20;

  private final Path path;
  private final Path marker;
  private final DuckDbLocks locks = new DuckDbLocks();
  private final Set<DuckDbLink> links = new HashSet<>();

  /** Keeps the database open between sessions. Null while the file is closed. */
  private @Nullable Connection anchor;

  private @Nullable DuckDbMemory memory;
  private Optional<Object> identity = Optional.empty();
  private boolean readOnly;
  private int stores;
  private int sinks;
  private long openedAt;
  private long usedAt;
  private long markedAt;

  private DuckDbFile(Path path) {
    this.path = path;
    this.marker = Path.of(path + ".wait");
  }

  static DuckDbFile at(Path path) {
    return FILES.computeIfAbsent(path, DuckDbFile::new);
  }

  DuckDbLocks locks() {
    return locks;
  }

  synchronized DuckDbMemory memory() {
    return requireNonNull(memory);
  }

  /** Whether transactions must stop overlapping, for a checkpoint or for another process. */
  boolean needsPause() {
    return isWanted() || Path.of(path + ".wal").toFile().length() > CHECKPOINT_BYTES;
  }

  synchronized void addStore(boolean sink) {
    stores++;
    sinks += sink ? 1 : 0;
  }

  synchronized void removeStore(boolean sink) {
    sinks -= sink ? 1 : 0;
    if (--stores == 0) {
      closeIfIdle();
    }
  }

  /** Call it, and use its result, while holding this object's monitor. */
  synchronized Connection connect(DuckDbLink link, DuckDbSettings settings, boolean writes)
      throws SQLException {
    long deadline = System.nanoTime() + settings.lockTimeout().toNanos();
    while (true) {
      Optional<String> obstacle = open(settings, writes, System.nanoTime() > deadline);
      if (obstacle.isEmpty()) {
        Connection connection = driverConnection(path.toString(), readOnly);
        links.add(link);
        usedAt = now();
        return connection;
      }
      if (System.nanoTime() > deadline) {
        withdrawMarker();
        throw StoreException.retryable(
            ("DuckDB lets only one process use a file that is being written, and %s has kept %s open"
                    + " for %d seconds. Close it there, or raise the parameter %s.")
                .formatted(
                    obstacle.get(),
                    path,
                    settings.lockTimeout().toSeconds(),
                    DuckDbSettings.LOCK_TIMEOUT));
      }
      link.checkNotAborted();
      pause();
    }
  }

  /** Rows that are committed to a file without a name are lost when it is closed. */
  synchronized void checkNotReplaced() {
    if (!identity().equals(identity)) {
      throw StoreException.permanent(
          "The file " + path + " was deleted or replaced while it was open.");
    }
  }

  private Optional<Object> identity() {
    try {
      return Optional.of(
          requireNonNullElse(
              Files.readAttributes(path, BasicFileAttributes.class).fileKey(), path));
    } catch (IOException missing) {
      return Optional.empty();
    }
  }

  synchronized void markUsed() {
    usedAt = now();
  }

  synchronized void disconnected(DuckDbLink link) {
    links.remove(link);
  }

  /** Closes the file if another process has waited for it and nothing here is using it. */
  synchronized void handOverIfWanted() {
    if (anchor != null && now() - openedAt > TURN_MILLIS && isWanted()) {
      closeIfIdle();
    }
  }

  /** An empty path gives a private database in memory. */
  static Connection driverConnection(String path, boolean readOnly) throws SQLException {
    Properties properties = new Properties();
    properties.put("autoinstall_known_extensions", "false");
    properties.put(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    if (readOnly) {
      properties.put(DuckDBDriver.DUCKDB_READONLY_PROPERTY, "true");
    }
    // A job's SQL must not reach other files, the network or an extension.
    return SqlDialect.setUp(
        new DuckDBDriver().connect(DuckDbSettings.URL_PREFIX + path, properties),
        "SET TimeZone = 'UTC'",
        "SET enable_external_access = false");
  }

  /** Returns who has the file, if it could not be opened. */
  private Optional<String> open(DuckDbSettings settings, boolean writes, boolean lastTry)
      throws SQLException {
    if (anchor != null && readOnly && writes && !closeIfIdle()) {
      return Optional.of("a job that reads it");
    }
    if (anchor != null) {
      return Optional.empty();
    }
    // The process that was waiting first has its turn first.
    if (!lastTry && markedAt == 0 && isWanted()) {
      return Optional.of("another process");
    }
    readOnly = sinks == 0 && !writes;
    try {
      checkFormat();
      anchor = openLimited(settings);
    } catch (SQLException e) {
      String message = String.valueOf(e.getMessage());
      if (!message.matches(
          "(?s).*(Could not set lock|already open in|used by another process).*")) {
        throw e;
      }
      placeMarker();
      Matcher holder =
          Pattern.compile("(?s)(?:is held|already open) in\\s+(.*?\\(PID \\d+\\))")
              .matcher(message);
      return Optional.of(holder.find() ? holder.group(1) : "another process");
    }
    withdrawMarker();

    identity = identity();
    openedAt = now();
    usedAt = openedAt;
    Connection opened = anchor;
    Thread watcher = new Thread(() -> watch(opened), "duckdb-file");
    watcher.setDaemon(true);
    watcher.start();
    return Optional.empty();
  }

  /** DuckDB would show a CSV or Parquet file as a database in memory, and lose what is written. */
  private void checkFormat() {
    String name = String.valueOf(path.getFileName()).toLowerCase(Locale.ROOT);
    if (name.matches(".*\\.(csv|tsv|json|jsonl|ndjson|parquet|xlsx|avro)(\\.gz|\\.zst)?")) {
      throw StoreException.permanent(
          path + " is not named like a DuckDB database. The URL of a data file begins with file:.");
    }
  }

  private Connection openRecovering() throws SQLException {
    try {
      return driverConnection(path.toString(), readOnly);
    } catch (SQLException e) {
      if (readOnly || !DuckDbRecovery.canRepair(e)) {
        throw e;
      }
      DuckDbRecovery.replayLog(path);
      return driverConnection(path.toString(), false);
    }
  }

  private Connection openLimited(DuckDbSettings settings) throws SQLException {
    Connection connection =
        SqlDialect.setUp(
            openRecovering(),
            "SET threads = " + settings.threads(),
            // A session spins while a background thread does its work, so two threads get none.
            "SET external_threads = " + Math.min(2, settings.threads()));
    try {
      memory = new DuckDbMemory(settings, connection);
      return connection;
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private synchronized void watch(Connection opened) {
    while (anchor == opened) {
      handOverIfWanted();
      if (now() - usedAt > LINGER_MILLIS) {
        closeIfIdle();
      }
      pause();
    }
  }

  private boolean closeIfIdle() {
    if (!links.stream().allMatch(DuckDbLink::isIdle)) {
      return false;
    }
    List.copyOf(links).forEach(DuckDbLink::disconnect);
    try {
      if (anchor != null) {
        anchor.close();
      }
    } catch (SQLException lost) {
      // What was committed is in the write-ahead log, which the next process replays.
    }
    anchor = null;
    return true;
  }

  private boolean isWanted() {
    return System.currentTimeMillis() - marker.toFile().lastModified() < MARKER_MILLIS;
  }

  private void placeMarker() {
    try {
      Files.write(marker, new byte[] {'\n'});
      markedAt = now();
    } catch (IOException readOnlyFolder) {
      // The holder is not asked, but still closes the file when it has finished.
    }
  }

  private void withdrawMarker() {
    try {
      if (markedAt != 0) {
        markedAt = 0;
        Files.deleteIfExists(marker);
      }
    } catch (IOException kept) {
      // A marker that nobody touches is ignored.
    }
  }

  @SuppressWarnings("WaitNotInLoop")
  private synchronized void pause() {
    try {
      wait(POLL_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw StoreException.retryable("Interrupted while waiting for " + path + ".");
    }
  }

  private static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }
}
