package io.rowferry.servers;

import java.io.Serial;

/** A server's program is absent and could not be installed. The message says how to get it. */
public final class NotInstalledException extends ServerException {
  @Serial private static final long serialVersionUID = 1;

  public NotInstalledException(String message) {
    super(message);
  }
}
