package io.rowferry.connectors.sink;

/** Keeps two attempts at one step apart, and keeps a frozen one from blocking the other. */
public interface StepLocks {
  /**
   * Begins a transaction as the only session in this step of this run. A session that is already in
   * it is ended. The lock outlasts the commits that DDL makes by itself.
   */
  void enter(String runId, String step);

  /** Ends every other session that is in a step of the run. */
  void evict(String runId);
}
