package io.rowferry.workflows.job;

import java.util.List;
import java.util.stream.Stream;

/** A setting that changes values in every table of a job. */
public enum ValueRule {
  ZERO_DATES_TO_NULL("--zero-dates-to-null"),
  STRIP_NULS("--strip-nuls");

  private final String flag;

  ValueRule(String flag) {
    this.flag = flag;
  }

  public String flag() {
    return flag;
  }

  /** The rules that the job switches on, in the order of their declaration. */
  public static List<ValueRule> of(Job job) {
    return Stream.of(values())
        .filter(
            rule ->
                switch (rule) {
                  case ZERO_DATES_TO_NULL -> job.zeroDatesToNull();
                  case STRIP_NULS -> job.stripNuls();
                })
        .toList();
  }
}
