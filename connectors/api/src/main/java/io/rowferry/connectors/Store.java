package io.rowferry.connectors;

/** The source or the sink of a job. It pools its connections and is thread-safe. */
public interface Store<S extends Session> extends AutoCloseable {
  /** Names the engine. Stores of the same engine understand each other's types and DDL. */
  String engine();

  /** Whether the store is a file that only one host can see. */
  boolean onOneHost();

  /**
   * Creates the store if it is a file that does not exist yet. Until then, its sessions see an
   * empty store and cannot write.
   */
  default void create() {}

  S session();

  /** Makes later sessions use new connections, in a store that fixes privileges at sign-in. */
  default void renewConnections() {}

  @Override
  void close();
}
