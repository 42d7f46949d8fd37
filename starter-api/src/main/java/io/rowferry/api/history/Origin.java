package io.rowferry.api.history;

import static java.util.Objects.requireNonNull;

import io.rowferry.api.security.Caller;
import org.jspecify.annotations.Nullable;

/**
 * Who started a run. Kept in the workflow's memo.
 *
 * @param job the saved job, if it ran one
 */
public record Origin(@Nullable String job, String user) {
  public static final String MEMO = "rowferryOrigin";

  /** For a run that was not started through the API. */
  static final Origin OUTSIDE = new Origin(null, Caller.TEMPORAL);

  public Origin {
    requireNonNull(user);
  }
}
