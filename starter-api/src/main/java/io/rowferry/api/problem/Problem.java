package io.rowferry.api.problem;

import java.io.Serial;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.ErrorResponseException;

/** A request that is refused, with what to do about it. */
public final class Problem extends ErrorResponseException {
  @Serial private static final long serialVersionUID = 1;

  public Problem(HttpStatus status, String detail) {
    super(status, ProblemDetail.forStatusAndDetail(status, detail), null);
  }

  /** A bad request that one field is to blame for. */
  public static Problem inField(String field, String detail) {
    Problem problem = new Problem(HttpStatus.BAD_REQUEST, detail);
    if (!field.isEmpty()) {
      problem.getBody().setProperty("field", field);
    }
    return problem;
  }
}
