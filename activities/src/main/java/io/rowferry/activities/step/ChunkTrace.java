package io.rowferry.activities.step;

import java.time.Instant;

/**
 * One try at moving a chunk's rows, for traces and metrics. Its statements hold no quoted value.
 *
 * @param read the source's statement; empty for a store without SQL, as is {@code write}
 * @param finished false if it failed or was stopped
 */
public record ChunkTrace(
    String table,
    int chunk,
    Instant start,
    Instant end,
    long rows,
    long bytes,
    String read,
    String write,
    boolean finished) {

  private static final int MAX_STATEMENT_LENGTH = 4000;

  public ChunkTrace {
    read = withoutValues(read);
    write = withoutValues(write);
  }

  /**
   * A chunk's bounds are values of rows, and a filter may hold anything. Engines differ in what a
   * backslash or a dollar sign does to a quote, so from the first one on nothing is shown.
   */
  private static String withoutValues(String sql) {
    return sql.substring(0, Math.min(sql.length(), MAX_STATEMENT_LENGTH))
        .replaceFirst("(?s)(\\\\|\\$\\w*\\$).*", "…")
        .replaceAll("'[^']*+(?:''[^']*+)*+'?", "?");
  }
}
