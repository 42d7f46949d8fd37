package io.rowferry.api.problem;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.temporal.api.errordetails.v1.NamespaceNotFoundFailure;
import io.temporal.serviceclient.StatusUtils;
import java.util.Optional;
import java.util.function.Supplier;

/** Calls to Temporal for which one error code is an expected result. */
public final class TemporalCalls {
  private TemporalCalls() {}

  /** Empty if the call ends with this code. */
  public static <T> Optional<T> unless(Status.Code code, Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (StatusRuntimeException e) {
      // A missing namespace is also NOT_FOUND, but says nothing about the requested object.
      if (e.getStatus().getCode() == code
          && !StatusUtils.hasFailure(e, NamespaceNotFoundFailure.class)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
