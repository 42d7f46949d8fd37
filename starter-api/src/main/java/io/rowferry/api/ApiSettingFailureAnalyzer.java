package io.rowferry.api;

import io.rowferry.workflows.run.StepFailure;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports a bad key or password at start-up as its message, without a stack trace. */
final class ApiSettingFailureAnalyzer extends AbstractFailureAnalyzer<StepFailure> {
  @Override
  protected FailureAnalysis analyze(Throwable failure, StepFailure cause) {
    return new FailureAnalysis(cause.getMessage(), null, cause);
  }
}
