package io.rowferry.testkit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Skips a class unless this environment variable has the URL of a server. It is for servers that
 * the tests cannot start themselves.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(NeedsServer.Condition.class)
public @interface NeedsServer {
  String value();

  /** Prints the reason, since Surefire shows only a count. */
  final class Condition implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      Class<?> tests = context.getRequiredTestClass();
      String variable = tests.getAnnotation(NeedsServer.class).value();
      if (!System.getenv().getOrDefault(variable, "").isBlank()) {
        return ConditionEvaluationResult.enabled(variable + " is set");
      }
      String reason = variable + " is not set; deploy/test-databases.compose.yaml starts a server.";
      System.out.println("Skipping " + tests.getSimpleName() + ": " + reason);
      return ConditionEvaluationResult.disabled(reason);
    }
  }
}
