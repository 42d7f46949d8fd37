package io.rowferry.connectors;

/** One end of a job. It pools its connections and is safe for any thread. */
public interface Store<S extends Session> extends AutoCloseable {
  /** Equal between like engines, which understand each other's native types and definitions. */
  String engine();

  /** Whether the store is a file that only one host can see. */
  boolean onOneHost();

  /**
   * Makes the store, if it is a file that does not exist yet. Until then its sessions see an empty
   * store, and cannot write.
   */
  default void create() {}

  S session();

  @Override
  void close();
}
