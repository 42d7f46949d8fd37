package io.rowferry.api.request;

import io.rowferry.api.problem.Problem;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** Keeps a form that was filled in from an earlier reply from undoing a later change. */
public final class Preconditions {
  private Preconditions() {}

  /** The header {@code If-Match}, if it is sent, holds the {@code updatedAt} of that reply. */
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
