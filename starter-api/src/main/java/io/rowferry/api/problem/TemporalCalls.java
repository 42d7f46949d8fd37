package io.rowferry.api.problem;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.temporal.api.errordetails.v1.NamespaceNotFoundFailure;
import io.temporal.serviceclient.StatusUtils;
import java.util.Optional;
import java.util.function.Supplier;

/** Calls to Temporal for which one kind of refusal is an answer. */
public final class TemporalCalls {
  private TemporalCalls() {}

  /** Empty if the call ends with this code. */
  public static <T> Optional<T> unless(Status.Code code, Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (StatusRuntimeException e) {
      // A namespace that is missing says nothing of what is asked for.
      if (e.getStatus().getCode() == code
          && !StatusUtils.hasFailure(e, NamespaceNotFoundFailure.class)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
