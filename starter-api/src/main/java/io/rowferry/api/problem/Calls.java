package io.rowferry.api.problem;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Optional;
import java.util.function.Supplier;

/** Calls to Temporal for which one kind of refusal is an answer. */
public final class Calls {
  private Calls() {}

  /** Empty if the call ends with this code. */
  public static <T> Optional<T> unless(Status.Code code, Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() == code) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
