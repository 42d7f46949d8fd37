package io.rowferry.activities.ledger;

import io.rowferry.activities.step.Attempt;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Lists the sink's unfinished runs and tells which are alive. A live run keeps raising a heartbeat
 * counter, so no clocks are compared. A live run that is mistaken for dead fails, and its lost
 * leases keep it from writing.
 */
public final class RunRegistry {
  public static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(1);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(200);
  private static final int MAX_POLLS = 25;
  private static final String SCOPE = "runs";
  private static final String STOPPED = "stopped";

  private final SinkSession session;

  public RunRegistry(SinkSession session) {
    this.session = session;
  }

  /** Maps each run's id to the name of its job. */
  public Map<String, String> runs() {
    return session.records().list(SCOPE, "job");
  }

  public void add(String runId, String jobName) {
    session
        .records()
        .insert(
            Map.of(new LedgerStorage.Key(SCOPE, "job", runId), jobName, heartbeatKey(runId), "0"));
  }

  public void remove(String runId) {
    session.records().delete(new LedgerStorage.Key(SCOPE, "job", runId));
    session.records().delete(heartbeatKey(runId));
  }

  /** Raises the heartbeat counter. Returns false if the run has ended or is stopped. */
  public boolean beat(String runId) {
    Optional<String> heartbeat = heartbeat(runId, LedgerStorage.Lock.EXCLUSIVE);
    heartbeat.ifPresent(
        count ->
            session.records().put(heartbeatKey(runId), String.valueOf(Long.parseLong(count) + 1)));
    return heartbeat.isPresent();
  }

  /** False if the run has ended or is stopped. A run that has crashed still counts as running. */
  public boolean isRunning(String runId) {
    return heartbeat(runId, LedgerStorage.Lock.NONE).isPresent();
  }

  public void stop(String runId) {
    session.records().put(heartbeatKey(runId), STOPPED);
  }

  /** Restarts the heartbeat. Fails with a retryable error if another process has just done so. */
  public void revive(String runId) {
    if (heartbeat(runId, LedgerStorage.Lock.EXCLUSIVE).isPresent()) {
      throw StoreException.retryable("Another process has just resumed run " + runId + ".");
    }
    session.records().put(heartbeatKey(runId), "0");
  }

  /**
   * Watches the runs for a few heartbeats and returns the live ones. Ends the session's
   * transaction.
   */
  public Set<String> alive(Collection<String> runIds, Attempt attempt) {
    Map<String, String> silent = new HashMap<>();
    runIds.forEach(
        runId -> progressOf(runId).ifPresent(progressOf -> silent.put(runId, progressOf)));
    Set<String> alive = new TreeSet<>();
    for (int poll = 0; poll < MAX_POLLS && !silent.isEmpty(); poll++) {
      session.rollback();
      attempt.pause(POLL_INTERVAL);
      silent
          .entrySet()
          .removeIf(
              first -> {
                Optional<String> now = progressOf(first.getKey());
                return now.isEmpty()
                    || (!now.get().equals(first.getValue()) && alive.add(first.getKey()));
              });
    }
    session.rollback();
    return alive;
  }

  /**
   * Finished chunks count as heartbeats too, because they can starve it in a sink with one writer.
   */
  private Optional<String> progressOf(String runId) {
    return heartbeat(runId, LedgerStorage.Lock.NONE)
        .map(count -> count + "/" + new Ledger(session, runId).chunks(0, Integer.MAX_VALUE).size());
  }

  private Optional<String> heartbeat(String runId, LedgerStorage.Lock lock) {
    return session.records().get(heartbeatKey(runId), lock).filter(count -> !count.equals(STOPPED));
  }

  private static LedgerStorage.Key heartbeatKey(String runId) {
    return new LedgerStorage.Key(SCOPE, "pulse", runId);
  }
}
