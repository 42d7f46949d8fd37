package io.rowferry.activities.verify;

import io.rowferry.workflows.job.Endpoint;
import io.rowferry.workflows.job.Job;

/** An end of the job. */
public enum Side {
  SOURCE(1),
  SINK(-1);

  private final int sign;

  Side(int sign) {
    this.sign = sign;
  }

  /** What its rows count for in the balance of the two. */
  int sign() {
    return sign;
  }

  Endpoint of(Job job) {
    return this == SOURCE ? job.source() : job.sink();
  }
}
