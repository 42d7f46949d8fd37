package io.rowferry.api.request;

import io.rowferry.api.problem.Problem;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** Stops an update that is based on an old read from overwriting a later change. */
public final class Preconditions {
  private Preconditions() {}

  /** The optional header {@code If-Match} holds the {@code updatedAt} that the caller read. */
  public static void requireUnchanged(String noun, @Nullable String ifMatch, Instant updatedAt) {
    if (ifMatch != null
        && !ifMatch.equals("*")
        && !ifMatch.replace("\"", "").equals(updatedAt.toString())) {
      throw new Problem(
          HttpStatus.PRECONDITION_FAILED,
          "The "
              + noun
              + " has been changed since you read it. Read it again, and repeat your change.");
    }
  }
}
