package io.rowferry.workflows.stream;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.rowferry.workflows.job.Endpoint;
import io.rowferry.workflows.job.FieldChecks;
import io.rowferry.workflows.secret.StoreUrl;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The database that is kept in step.
 *
 * @param concurrency how many sessions apply changes, each to a share of the tables
 * @param retries how often a change that the replica refuses is tried again
 * @param jobs of the first load, as is {@code chunkRows}
 * @param verifyLoad whether a load that reads one snapshot is compared with it afterwards
 * @param replace whether a load may replace rows that the stream did not write. It is left out when
 *     false, so that a CDC app which is not upgraded yet can read the document
 */
public record ReplicaSpec(
    String connect,
    @Nullable String connection,
    @Nullable String user,
    @Nullable String password,
    Map<String, String> parameters,
    @Nullable String schema,
    Integer concurrency,
    Integer retries,
    Integer retryPauseMillis,
    @Nullable Integer jobs,
    @Nullable Long chunkRows,
    Boolean verifyLoad,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean replace)
    implements Endpoint {
  public ReplicaSpec {
    connection = FieldChecks.blankToNull(connection);
    connect = FieldChecks.connect(connect, connection, "replica.connect");
    parameters = FieldChecks.orEmpty(parameters);
    schema = FieldChecks.blankToNull(schema);
    concurrency = requireNonNullElse(concurrency, 1);
    retries = requireNonNullElse(retries, 30);
    retryPauseMillis = requireNonNullElse(retryPauseMillis, 1000);
    verifyLoad = requireNonNullElse(verifyLoad, true);

    FieldChecks.within(concurrency, 1, 32, "replica.concurrency");
    FieldChecks.within(retries, 0, 1_000_000, "replica.retries");
    FieldChecks.within(retryPauseMillis, 0, 3_600_000, "replica.retryPauseMillis");
    FieldChecks.within(jobs, 1, 256, "replica.jobs");
    FieldChecks.within(chunkRows, 1, Long.MAX_VALUE, "replica.chunkRows");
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
