package io.rowferry.workflows.replication;

/** The task queues. Each has slots of its own, so that work of one kind cannot starve another. */
public enum QueueType {
  JOBS("replication-jobs"),
  CHUNKS("replication-chunks"),
  HOLDERS("replication-holders");

  private final String shared;

  QueueType(String shared) {
    this.shared = shared;
  }

  /** The queue that every worker polls. */
  public String shared() {
    return shared;
  }

  /** The queue that only one host's workers poll, or only one worker's process. */
  public String on(String host) {
    return shared + "@" + host;
  }
}
