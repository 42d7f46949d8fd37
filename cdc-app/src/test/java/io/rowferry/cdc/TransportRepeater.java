package io.rowferry.cdc;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.stream.TransportType;
import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.ReflectionSupport;
import org.opentest4j.TestAbortedException;

/** Carries out {@link OnTransports}, for plain and for parameterized tests. */
final class TransportRepeater implements InvocationInterceptor {
  private static final ThreadLocal<TransportType> CURRENT =
      ThreadLocal.withInitial(() -> TransportType.KAFKA);

  static TransportType current() {
    return CURRENT.get();
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> test,
      ExtensionContext context) {
    Method method = test.getExecutable();
    OnTransports chosen =
        requireNonNullElse(
            method.getAnnotation(OnTransports.class),
            test.getTargetClass().getAnnotation(OnTransports.class));
    boolean every = Boolean.getBoolean("rowferry.long") && !chosen.only();
    invocation.skip();
    for (TransportType transport : every ? TransportType.values() : chosen.value()) {
      CURRENT.set(transport);
      try {
        ReflectionSupport.invokeMethod(
            method, test.getTarget().orElseThrow(), test.getArguments().toArray());
      } catch (TestAbortedException skipped) {
        throw skipped;
      } catch (Exception | AssertionError failure) {
        throw new AssertionError("With the " + transport + " transport: " + failure, failure);
      } finally {
        CURRENT.remove();
      }
    }
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> test,
      ExtensionContext context) {
    interceptTestMethod(invocation, test, context);
  }
}
