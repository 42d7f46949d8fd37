package io.rowferry.cdc.log;

import static java.util.Objects.requireNonNull;

import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.LogOptions;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSourceSession;
import io.rowferry.workflows.stream.ReplicaSpec;
import io.rowferry.workflows.stream.StreamSpec;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** One stream, with what one thread reaches its stores through. Cancelling the attempt stops it. */
public record StreamContext(StreamSpec stream, StorePools stores, Attempt attempt)
    implements LogContext {
  public static StreamContext of(LogContext context) {
    var given = (io.rowferry.activities.stream.StreamContext) context;
    return new StreamContext(given.stream(), given.stores(), given.attempt());
  }

  @Override
  public StoreAddress sourceAddress() {
    return stores.address(stream.source());
  }

  @Override
  public String sourceEngine() {
    return stores.source(stream.source()).engine();
  }

  @Override
  public <T> T reading(Function<SourceSession, T> work) {
    return stores.reading(stream.source(), attempt, work);
  }

  @Override
  public LogOptions logOptions() {
    return new LogOptions(
        stream.name(),
        stream.prefix(),
        stream.replica() != null,
        stream.kafka().tableTopics(),
        stream.kafka().snapshot(),
        stream.debezium());
  }

  @Override
  public <T> T stoppable(Runnable stopper, Supplier<T> work) {
    return attempt.stoppable(stopper, work);
  }

  @Override
  public boolean isCancelled() {
    return attempt.isCancelled();
  }

  /** For a source that speaks SQL. */
  public <T> T asking(Function<SqlConnection, T> work) {
    return reading(session -> work.apply(link(session)));
  }

  public void telling(Consumer<SqlConnection> work) {
    asking(
        link -> {
          work.accept(link);
          return true;
        });
  }

  public static SqlConnection link(SourceSession session) {
    return ((SqlSourceSession) session).connection();
  }

  public ReplicaSpec replica() {
    return requireNonNull(stream.replica());
  }

  @Override
  public boolean hasLikeEngines() {
    return sourceEngine().equals(stores.sink(replica()).engine());
  }

  public <T> T writing(Function<SinkSession, T> work) {
    return stores.writing(replica(), attempt, work);
  }
}
