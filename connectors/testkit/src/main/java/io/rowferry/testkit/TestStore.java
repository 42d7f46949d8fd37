package io.rowferry.testkit;

import java.util.List;
import java.util.Map;

/** A store of any kind that a test uses as the source or sink of a job. */
public interface TestStore {
  /** The fields of a job's {@code source} or {@code sink} that reach it. */
  Map<String, Object> endpoint();

  /**
   * Returns what Rowferry has left in the store, other than the copied tables, watermarks and an
   * empty ledger.
   */
  List<String> leftovers();

  /** Converts the names in a message to lower case, if this store folds names to upper case. */
  default String lowerCaseNames(String text) {
    return text;
  }
}
