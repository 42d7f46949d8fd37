package io.rowferry.activities.value;

import java.io.Serial;

/**
 * A value that cannot be copied exactly. The message follows the value, as in "is not a number".
 */
public final class RefusedValue extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  RefusedValue(String reason) {
    super(reason, null, false, false);
  }
}
