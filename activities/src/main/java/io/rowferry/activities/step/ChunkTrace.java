package io.rowferry.activities.step;

import java.time.Instant;

/**
 * One attempt at copying a chunk, for traces and metrics. Quoted values are removed from its SQL.
 *
 * @param read the source's statement; like {@code write}, it is empty for a store without SQL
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
   * Hides values, which may be sensitive. Engines differ in how a backslash or a dollar sign
   * affects quoting, so everything from the first of those is hidden too.
   */
  private static String withoutValues(String sql) {
    return sql.substring(0, Math.min(sql.length(), MAX_STATEMENT_LENGTH))
        .replaceFirst("(?s)(\\\\|\\$\\w*\\$).*", "…")
        .replaceAll("'[^']*+(?:''[^']*+)*+'?", "?");
  }
}
