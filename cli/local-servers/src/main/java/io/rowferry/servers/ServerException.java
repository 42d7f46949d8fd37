package io.rowferry.servers;

import java.io.Serial;

/** A server could not be started. The message is for the user. */
public class ServerException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public ServerException(String message) {
    super(message);
  }
}
