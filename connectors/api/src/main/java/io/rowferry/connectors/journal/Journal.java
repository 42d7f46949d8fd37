package io.rowferry.connectors.journal;

import java.util.List;
import java.util.Optional;

/** Numbered entries in the sink itself, where every worker sees them. Safe for any thread. */
public interface Journal {
  /** Makes room for entries, if the store needs that. Throws DENIED if the account may not. */
  default void create() {}

  /** The numbers of the entries from this one on, in order. */
  List<Long> numbersFrom(long number);

  /** Empty if it has been trimmed. */
  Optional<byte[]> read(long number);

  /** Adds the entry whole and durably, unless the number is taken. */
  boolean add(long number, byte[] entry);

  /** Removes the entries before this number, lowest first. */
  void trim(long number);

  /**
   * Says that this entry, the only one left, holds no record. A journal that lies among the user's
   * own things may then remove itself.
   */
  default void retire(long number) {}
}
