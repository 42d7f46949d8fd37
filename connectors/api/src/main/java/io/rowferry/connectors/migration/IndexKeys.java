package io.rowferry.connectors.migration;

import io.rowferry.connectors.Capability;
import java.util.List;

/**
 * A capability of a sink session: it says how its indexes would treat values. It changes nothing.
 */
public interface IndexKeys extends Capability {

  /** Returns each text as a case-insensitive column compares it. */
  List<String> foldCase(List<String> texts);

  /** An entry whose values have no more bytes than this always fits. */
  int safeBytes();

  /**
   * Whether an index can hold an entry.
   *
   * @param varying the entry's texts and byte strings
   * @param others how many other values it has
   */
  boolean fits(List<byte[]> varying, int others);
}
