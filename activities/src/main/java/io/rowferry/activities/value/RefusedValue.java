package io.rowferry.activities.value;

import java.io.Serial;

/** A value that cannot arrive exactly. The message reads on from the value. */
public final class RefusedValue extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  RefusedValue(String reason) {
    super(reason, null, false, false);
  }
}
