package io.rowferry.workflows.stream;

import io.rowferry.workflows.job.Endpoint;
import io.rowferry.workflows.job.FieldChecks;
import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.secret.StoreUrl;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The database whose log is read.
 *
 * @param tables names and patterns, as in a job
 */
public record StreamSource(
    String connect,
    @Nullable String connection,
    @Nullable String user,
    @Nullable String password,
    Map<String, String> parameters,
    List<String> tables,
    List<String> exclude)
    implements Endpoint {
  public StreamSource {
    connection = FieldChecks.blankToNull(connection);
    connect = FieldChecks.connect(connect, connection, "source.connect");
    parameters = FieldChecks.orEmpty(parameters);
    tables = FieldChecks.orEmpty(tables);
    exclude = FieldChecks.orEmpty(exclude);
    if (tables.isEmpty()) {
      throw new InvalidJobException(
          "source.tables", "is missing; list tables or patterns, such as [\"*\"]");
    }
  }

  @Override
  public @Nullable String fileFormat() {
    return null;
  }

  @Override
  public String toString() {
    return StoreUrl.of(connect).place();
  }
}
