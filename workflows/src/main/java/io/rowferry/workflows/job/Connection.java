package io.rowferry.workflows.job;

import io.rowferry.workflows.secret.StoreUrl;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How to reach a store, apart from any job. */
public record Connection(
    String connect,
    @Nullable String user,
    @Nullable String password,
    Map<String, String> parameters,
    @Nullable String fileFormat,
    @Nullable Integer maxConnections)
    implements Endpoint {

  public Connection {
    FieldChecks.required(connect, "connect");
    parameters = FieldChecks.orEmpty(parameters);
    fileFormat = FieldChecks.blankToNull(fileFormat);
    ConnectionLimit.check(maxConnections, "maxConnections");
  }

  public Connection(
      String connect,
      @Nullable String user,
      @Nullable String password,
      Map<String, String> parameters,
      @Nullable String fileFormat) {
    this(connect, user, password, parameters, fileFormat, null);
  }

  @Override
  public String toString() {
    return StoreUrl.of(connect).place();
  }
}
