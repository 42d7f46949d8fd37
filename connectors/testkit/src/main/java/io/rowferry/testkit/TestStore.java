package io.rowferry.testkit;

import java.util.List;
import java.util.Map;

/** An empty store of any kind, as a job names it. */
public interface TestStore {
  /** The fields of a job's {@code source} or {@code sink} that reach it. */
  Map<String, Object> endpoint();

  /** Whatever Rowferry has left there besides the tables, a watermark, and an empty ledger. */
  List<String> leftovers();

  /**
   * A message with the names in it as a test writes them, where the store puts names in capitals.
   */
  default String lowerCaseNames(String text) {
    return text;
  }
}
