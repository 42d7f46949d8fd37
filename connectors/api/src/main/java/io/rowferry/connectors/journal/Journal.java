package io.rowferry.connectors.journal;

import java.util.List;
import java.util.Optional;

/** A log of numbered entries. It is kept in the sink, where every worker sees it. Thread-safe. */
public interface Journal {
  /** Creates the journal's storage, if it needs any. Throws DENIED if the account may not. */
  default void create() {}

  /** Lists the entry numbers from this one on, in order. */
  List<Long> numbersFrom(long number);

  /** Reads an entry. Empty if it has been trimmed. */
  Optional<byte[]> read(long number);

  /** Adds the entry atomically and durably. Returns false if the number is taken. */
  boolean add(long number, byte[] entry);

  /** Removes the entries before this number, lowest first. */
  void trim(long number);

  /**
   * Signals that this is the only entry left and that it holds no record. A journal that is stored
   * among the user's data may then delete itself.
   */
  default void retire(long number) {}
}
