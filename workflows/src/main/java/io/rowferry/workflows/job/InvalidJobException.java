package io.rowferry.workflows.job;

import java.io.Serial;

/** A job document that cannot be run, with the field at fault. */
public final class InvalidJobException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  private final String field;
  private final String problem;

  /** The message is the field's name, then the problem. An empty name means the whole document. */
  public InvalidJobException(String field, String problem) {
    super((field.isEmpty() ? "The job document" : field) + " " + problem);
    this.field = field;
    this.problem = problem;
  }

  public String field() {
    return field;
  }

  public String problem() {
    return problem;
  }
}
