package io.rowferry.connectors.sink;

/**
 * Keeps two attempts from running one step at once, and a frozen attempt from blocking its retry.
 */
public interface StepLocks {
  /**
   * Begins a transaction as the only session in this step of this run, ending any session that is
   * already in it. The lock survives the implicit commits of DDL.
   */
  void enter(String runId, String step);

  /** Ends every other session that is in a step of the run. */
  void evict(String runId);
}
