package io.rowferry.worker;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.NestedExceptionUtils;

/** Reports a value that {@link WorkerSettings} refuses as its message, without a stack trace. */
final class WorkerSettingFailureAnalyzer extends AbstractFailureAnalyzer<BindException> {
  @Override
  protected @Nullable FailureAnalysis analyze(Throwable failure, BindException cause) {
    // Spring's own analyzer explains a value of the wrong type.
    return cause.getProperty() != null
        ? null
        : new FailureAnalysis(
            NestedExceptionUtils.getMostSpecificCause(cause).getMessage(), null, cause);
  }
}
