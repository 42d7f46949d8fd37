package io.rowferry.api.problem;

import java.io.Serial;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.web.ErrorResponseException;

/** An HTTP error whose detail tells the caller what to do. */
public final class Problem extends ErrorResponseException {
  @Serial private static final long serialVersionUID = 1;

  public Problem(HttpStatus status, String detail) {
    super(status, ProblemDetail.forStatusAndDetail(status, detail), null);
  }

  public static Problem notFound(String noun, String name) {
    return new Problem(HttpStatus.NOT_FOUND, "There is no " + noun + " named '" + name + "'.");
  }

  public static Problem taken(String noun, String name) {
    return new Problem(
        HttpStatus.CONFLICT, "There is already a " + noun + " named '" + name + "'.");
  }

  /** A 400 response that names the invalid field. */
  public static Problem inField(String field, String detail) {
    return inField(HttpStatus.BAD_REQUEST, field, detail);
  }

  public static Problem inField(HttpStatus status, String field, String detail) {
    Problem problem = new Problem(status, detail);
    if (!field.isEmpty()) {
      problem.getBody().setProperty("field", field);
    }
    return problem;
  }
}
